// Makes the stored home of the present format, which the tests of every later release must open and finish.
// Once a format is released, its home is never made again.

import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { startHost } from '../src/host/host.ts';
import { systemClock } from '../src/host/system.ts';
import { Praxis, type Command, type Work } from '../src/index.ts';
import { FORMAT_VERSION } from '../src/store/sqlite-schema.ts';

const TARGET = join(import.meta.dirname, '..', 'test', 'operations', 'homes', `format-${FORMAT_VERSION}`);
const PASSPHRASE = 'a phrase for tests';
/** Every machine has this folder and these programs, and no step writes there. */
const ORIGIN = { cwd: '/', folder: '/', env: { PATH: '/usr/bin:/bin' } };
/** Long past, so that no machine's clock seems to have gone back. */
const OFFSET_MS = Date.parse('2025-01-01T00:00:00Z') - Date.now();
const DAY_MS = 24 * 60 * 60_000;

const WORKFLOWS = {
  closed: { steps: { only: { run: 'echo finished' } }, output: '${{ steps.only.output }}' },
  gate: {
    steps: {
      build: { run: 'echo built; echo note > "$PRAXIS_ARTIFACTS/note"; echo kept > "$PRAXIS_SHARED/kept"' },
      review: { needs: 'build', approve: 'Publish?' },
      publish: { needs: ['build', 'review'], run: 'cat "$PRAXIS_SHARED/kept"' },
    },
    output: '${{ steps.build.output }} ${{ steps.publish.output }}',
  },
  held: {
    limits: { cost: '$1' },
    steps: {
      lost: { run: 'kill -KILL $$' },
      dear: { run: 'echo paid', maxCost: '$2' },
      both: { needs: ['lost', 'dear'], run: 'echo both' },
    },
    output: '${{ steps.both.output }}',
  },
  loop: {
    steps: {
      passes: {
        loop: { max: 3, until: 'index == 2' },
        steps: { work: { run: 'echo pass' }, next: { needs: 'work', wait: { signal: 'next' } } },
      },
    },
    output: 'looped',
  },
  timer: { steps: { nap: { wait: { for: '7d' } } }, output: 'awake' },
};

const folder = mkdtempSync(join(tmpdir(), 'praxis-stored-'));
const host = await startHost(folder, { clock: { ...systemClock, now: () => Date.now() + OFFSET_MS } });
const praxis = new Praxis({ home: folder });

async function pinned(name: string, workflow: object) {
  const { definition } = await praxis.prepare({ name, ...workflow }, ORIGIN.cwd);
  return { definition, origin: ORIGIN, inputs: {} };
}

async function decide(command: Command, proof: object): Promise<void> {
  const { challengeId } = await praxis.challenge(command);
  await praxis.command(command, { proof: { challengeId, ...proof } });
}

async function start(name: keyof typeof WORKFLOWS): Promise<Work> {
  const { workOrderId } = await praxis.command({ type: 'start', ...(await pinned(name, WORKFLOWS[name])) });
  return praxis.work(workOrderId!);
}

async function reach(work: Work, path: string): Promise<void> {
  while (!(await work.status()).steps.some((step) => step.path === path && step.status === 'waiting'))
    await new Promise((resolve) => setTimeout(resolve, 20));
}

await decide({ type: 'enroll' }, { newPassphrase: PASSPHRASE });
for (const name of ['closed', 'gate', 'held'] as const) await (await start(name)).wait();
await reach(await start('timer'), 'nap');
const loop = await start('loop');
await praxis.command({ type: 'signal', workOrderId: loop.id, name: 'next' });
await reach(loop, 'passes[1].next');
await decide(
  {
    type: 'schedule',
    ...(await pinned('scheduled', { workspace: 'directory', steps: { tick: { run: 'echo ticked' } } })),
    schedule: { timing: { everyMs: 30 * DAY_MS }, overlap: 'skip', catchUp: 'once' },
    limits: {},
  },
  { passphrase: PASSPHRASE },
);
await praxis.close();
await host.stop(false);
await host.ended;

rmSync(TARGET, { recursive: true, force: true });
mkdirSync(TARGET, { recursive: true });
const database = new DatabaseSync(praxis.home.database);
database.prepare('VACUUM INTO ?').run(join(TARGET, 'praxis.db'));
database.close();
for (const name of ['artifacts', 'logs', 'runs'])
  cpSync(join(folder, name), join(TARGET, name), { recursive: true });
rmSync(folder, { recursive: true });
console.log(`Wrote ${TARGET}`);
