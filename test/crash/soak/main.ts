// npm run soak -- [--kills N] [--seed N] [--unconfined] [--program COORDINATOR]

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values: flags } = parseArgs({
  options: {
    kills: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    unconfined: { type: 'boolean', default: false },
    program: { type: 'string', default: join(import.meta.dirname, '../../../dist/host/main.js') },
  },
});
const [kills, seed] = [Number(flags.kills), Number(flags.seed)];
if (!Number.isInteger(kills) || !Number.isInteger(seed))
  throw new Error('--kills and --seed take whole numbers.');

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-soak-')));
const seconds = (): number => Math.round(process.uptime());
console.log(`${kills} kills with seed ${seed}, in ${folder}, which is kept if anything is wrong.`);

let announced = 0;
const report = await soak({
  kills,
  seed,
  folder,
  program: resolve(flags.program),
  confined: !flags.unconfined,
  onKill(done) {
    if (done >= announced + 100) console.log(`${(announced += 100)} kills after ${seconds()} s`);
  },
});
console.table(report.kills);
console.table(report.totals);
for (const problem of report.problems) console.log(problem);
console.log(`${report.problems.length} problems, after ${seconds()} s.`);
if (report.problems.length > 0) process.exitCode = 1;
else rmSync(folder, { recursive: true });
