// What noting a step's writes adds to it, in a private clone of 5,000 files: node bench/writes.ts

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { library } from './support.ts';

const FILES = 5000;
const STEPS = 31;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-bench-')));
const cwd = join(root, 'project');
for (let file = 0; file < FILES; file++) {
  mkdirSync(join(cwd, `d${file % 100}`), { recursive: true });
  writeFileSync(join(cwd, `d${file % 100}`, `f${file}`), `line ${file}\n`.repeat(100));
}
const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
for (const args of ['init -q', 'add -A', 'commit -qm Begin'])
  execFileSync('git', [...identity, ...args.split(' ')], { cwd });
const praxis = await library.connect({ home: join(root, 'home') });

/** The first step also hashes every file. */
async function measure(sandbox: boolean, access: string, run: string): Promise<object> {
  const steps = Object.fromEntries(
    Array.from({ length: STEPS }, (_, at) => [
      `s${at}`,
      { run, access, needs: at > 0 ? [`s${at - 1}`] : [] },
    ]),
  );
  const status = await (await praxis.run({ sandbox, workspace: 'branch', steps }, { cwd })).wait();
  if (status.disposition !== 'COMPLETED') throw new Error(JSON.stringify(status.holds));
  const [firstMs, ...rest] = status.steps
    .filter(({ kind }) => kind === 'run')
    .map(({ startedAt, endedAt }) => endedAt! - startedAt!);
  return { sandbox, access, run, firstMs, medianMs: rest.toSorted((a, b) => a - b)[rest.length >> 1] };
}

try {
  const rows: object[] = [];
  for (const sandbox of [false, true]) {
    rows.push(await measure(sandbox, 'read', 'true'));
    rows.push(await measure(sandbox, 'write', 'true'));
    rows.push(await measure(sandbox, 'write', 'echo line >> notes'));
  }
  console.table(rows);
} finally {
  await praxis.stop({ force: true });
  await praxis.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
