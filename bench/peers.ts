// Praxis beside other durable engines, on the same work in the same run.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { upTo } from './contender.ts';
import type { Result, Workload } from './heat.ts';
import { ratio, type Figure } from './support.ts';

const OWN = './praxis.ts';
const OWN_ON_POSTGRES = './praxis-postgres.ts';
const PEERS = {
  Restate: './peers/restate.ts',
  DBOS: './peers/dbos.ts',
  OpenWorkflow: './peers/openworkflow.ts',
};
type Peer = keyof typeof PEERS;

/** How many times as fast as each peer Praxis is meant to be. */
const TARGETS: Record<Workload, Record<Peer, number>> = {
  Chain: { Restate: 2, DBOS: 2, OpenWorkflow: 1.3 },
  Many: { Restate: 3, DBOS: 3, OpenWorkflow: 3 },
  Wide: { Restate: 4, DBOS: 4, OpenWorkflow: 4 },
};
const MANY_ON_POSTGRES = 2;
/** Restate takes a minute for one heat of Wide, where no drift could change the order. */
const ROUNDS: Record<Workload, number> = { Chain: 7, Many: 5, Wide: 1 };

function heat(module: string, workload: Workload): Result {
  const printed = execFileSync(
    process.execPath,
    ['--no-deprecation', join(import.meta.dirname, 'heat.ts'), module, workload],
    {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  return JSON.parse(printed.trim().split('\n').at(-1)!) as Result;
}

function described({ msPerStep, syncsPerStep }: Result): string {
  const syncs = syncsPerStep === undefined ? 'syncs not counted' : `${syncsPerStep.toFixed(3)} syncs`;
  return `${msPerStep.toFixed(3)} ms a step, ${Math.round(1000 / msPerStep)} a second, ${syncs}`;
}

/** The engines take turns, so that a machine whose speed drifts favours none. Gives each one's median heat. */
function inTurns(modules: string[], workload: Workload): Map<string, Result> {
  const rounds = upTo(ROUNDS[workload]).map(() => modules.map((module) => heat(module, workload)));
  return new Map(
    modules.map((module, at) => {
      const heats = rounds.map((round) => round[at]!).toSorted((a, b) => a.msPerStep - b.msPerStep);
      return [module, heats[Math.floor(heats.length / 2)]!];
    }),
  );
}

function onPostgres(own: Result, dbos: Result): Figure {
  const times = ratio(dbos.msPerStep / own.msPerStep, { least: MANY_ON_POSTGRES });
  return {
    ...times,
    name: 'Many: Praxis on PostgreSQL',
    measured: `${described(own)}; ${times.measured} DBOS`,
  };
}

export function installPeers(): void {
  const folder = join(import.meta.dirname, 'peers');
  if (!existsSync(join(folder, 'node_modules')))
    execFileSync('npm', ['ci', '--silent'], { cwd: folder, stdio: 'inherit' });
}

export function* race(workload: Workload): Generator<Figure> {
  installPeers();
  const results = inTurns(
    [OWN, ...Object.values(PEERS), ...(workload === 'Many' ? [OWN_ON_POSTGRES] : [])],
    workload,
  );
  const own = results.get(OWN)!;
  yield { name: `${workload}: Praxis`, measured: described(own) };
  for (const [peer, module] of Object.entries(PEERS) as [Peer, string][]) {
    const other = results.get(module)!;
    const times = ratio(other.msPerStep / own.msPerStep, { least: TARGETS[workload][peer] });
    yield {
      ...times,
      name: `${workload}: ${peer}`,
      measured: `${described(other)}; Praxis is ${times.measured}`,
    };
    if (workload === 'Many' && peer === 'DBOS') yield onPostgres(results.get(OWN_ON_POSTGRES)!, other);
  }
}
