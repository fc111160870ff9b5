// Reproduces the counts in docs/archon.md:  node scripts/archon-trial.ts CHECKOUT [--no-runs | WORKFLOW...]
// It only reads the checkout. The default workflows run as they were imported, confined, with the Claude Code in
// .agents against a scripted model on loopback, in an empty environment with stand-ins for gh, bun and npx.

import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { WorkflowReport } from '../src/import/archon/import.ts';
import type { Status } from '../src/index.ts';
import { startModelServer } from '../test/support/model-server.ts';
import { answer, heard, PROJECT, STAND_INS } from './archon-trial/stand-ins.ts';

const ROOT = join(import.meta.dirname, '..');
const PASSPHRASE = 'a phrase for the trial\n';
const MAX_DECISIONS = 20;

const [checkout, ...chosen] = process.argv.slice(2);
if (checkout === undefined) throw new Error('Name a checkout of Archon.');

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-archon-')));
const model = await startModelServer(answer);
const env = {
  HOME: join(folder, 'user'),
  PRAXIS_HOME: join(folder, 'home'),
  PATH: [
    join(folder, 'bin'),
    join(ROOT, '.agents/node_modules/.bin'),
    dirname(process.execPath),
    '/usr/bin:/bin',
  ].join(':'),
  ANTHROPIC_API_KEY: 'dummy-key-for-the-trial',
  ANTHROPIC_BASE_URL: model.url,
};

function write(base: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(base, name)), { recursive: true });
    writeFileSync(join(base, name), text, { mode: 0o755 });
  }
}

function praxis(cwd: string, args: string[], stdin = ''): Promise<{ ok: boolean; stdout: string }> {
  return new Promise((done) => {
    const argv = [join(ROOT, 'src/cli/bin.ts'), ...args];
    execFile(process.execPath, argv, { cwd, env, maxBuffer: Infinity }, (error, stdout) =>
      done({ ok: !error, stdout }),
    ).stdin!.end(stdin);
  });
}

function makeProject(name: string): string {
  const project = join(folder, 'projects', name);
  write(project, PROJECT);
  const commands = [
    'init -q -b main',
    'add -A',
    'commit -q -m Begin',
    `clone -q --bare . ../${name}.git`,
    `remote add origin ../${name}.git`,
    'fetch -q origin',
    'remote set-head origin main',
  ];
  for (const command of commands) execFileSync('git', command.split(' '), { cwd: project, env });
  return project;
}

/** Plays the owner, who approves every gate and accepts every answer. */
async function run({ name, file }: WorkflowReport): Promise<boolean> {
  const cwd = makeProject(name);
  const path = join(folder, 'out', file!);
  // The checkout's config names Archon's own base branch, which this project lacks.
  const base = readFileSync(path, 'utf8').includes('inputs.BASE_BRANCH') ? ['-i', 'BASE_BRANCH='] : [];
  const args = ['run', path, '-i', 'ARGUMENTS=#1', ...base];
  let status = JSON.parse((await praxis(cwd, [...args, '--json'])).stdout) as Status;
  const { workOrderId: id } = status;
  if (!id) throw new Error(JSON.stringify(status));
  let decisions = 0;
  for (; status.gates.length > 0 && decisions < MAX_DECISIONS; decisions++) {
    const { step } = status.gates[0]!;
    const decision = step.endsWith('.answer') ? ['answer', id, step, 'ok'] : ['approve', id, step];
    await praxis(cwd, [...decision, '--passphrase-stdin'], PASSPHRASE);
    status = JSON.parse((await praxis(cwd, ['wait', id, '--json'])).stdout) as Status;
  }
  const tally = Object.entries(Object.groupBy(status.steps, (step) => step.status));
  const counts = tally.map(([state, steps]) => `${steps.length} ${state}`).join(', ');
  console.log(`${name}: ${status.run.state}; steps: ${counts}; decisions: ${decisions}`);
  if (status.run.state === 'COMPLETED') return true;
  for (const { path: at } of status.steps.filter(
    (step) => step.status === 'held' || step.status === 'failed',
  ))
    console.log((await praxis(cwd, ['why', id, at])).stdout, (await praxis(cwd, ['logs', id, at])).stdout);
  return false;
}

async function trial(): Promise<boolean> {
  write(join(folder, 'bin'), STAND_INS);
  write(env.HOME, { '.gitconfig': '[user]\nname = Trial\nemail = trial@example.com\n' });
  const imported = await praxis(folder, ['import', 'archon', resolve(checkout!), '--out', 'out', '--json']);
  const { workflows } = JSON.parse(imported.stdout) as { workflows?: WorkflowReport[] };
  if (!workflows) throw new Error(imported.stdout);
  const valid: WorkflowReport[] = [];
  for (const workflow of workflows) {
    if (workflow.file && (await praxis(folder, ['validate', join('out', workflow.file)])).ok)
      valid.push(workflow);
    else
      console.log(`${workflow.name}: ${workflow.fields.find(({ blocks }) => blocks)?.note ?? 'not valid'}`);
  }
  const isDefault = ({ source }: WorkflowReport): boolean => source.includes('/defaults/');
  const defaults = valid.filter(isDefault);
  const allDefaults = workflows.filter(isDefault).length;
  const fields = Object.entries(
    Object.groupBy(
      workflows.flatMap((each) => each.fields),
      ({ outcome }) => outcome,
    ),
  );
  console.log(
    `Import and validate: ${valid.length} of ${workflows.length}, and ${defaults.length} of ${allDefaults} defaults`,
  );
  console.log(`Fields: ${fields.map(([outcome, all]) => `${all.length} ${outcome}`).join(', ')}`);
  if (chosen.includes('--no-runs')) return defaults.length === allDefaults;

  await praxis(folder, ['enroll', '--passphrase-stdin'], PASSPHRASE);
  const runs = chosen.length > 0 ? valid.filter(({ name }) => chosen.includes(name)) : defaults;
  let completed = 0;
  for (const workflow of runs) if (await run(workflow)) completed++;
  console.log(`Ran to their end: ${completed} of ${runs.length}, with ${model.requests.length} model calls`);
  console.log(`An agent reached the server of an earlier step: ${heard.server ? 'yes' : 'no'}`);
  return completed === runs.length && defaults.length === allDefaults;
}

try {
  process.exitCode = (await trial()) ? 0 : 1;
} finally {
  await praxis(folder, ['stop', '--force']);
  await model.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
