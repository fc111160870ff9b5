// Random SIGKILLs under load, judged by what the steps left in the outside world.

import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runChore } from '../../../src/client/chores.ts';
import { Praxis } from '../../../src/index.ts';
import { homeLayout } from '../../../src/protocol/home.ts';
import { processesOf } from '../support/processes.ts';
import { Caller } from './caller.ts';
import { Customer, type Job, type Offer } from './customer.ts';
import { judge, type Case } from './judge.ts';
import { Killer } from './killer.ts';
import { Ledger } from './ledger.ts';
import { Owner } from './owner.ts';
import { Random } from './random.ts';
import { killsByKind, totalsOf, type Report } from './report.ts';
import { CONFINED_WEIGHTS, WEIGHTS, workloadsFor, type WorkloadName } from './workloads.ts';

const CLOSING_MS = 120_000;
const VANISHING_MS = 10_000;

export interface SoakOptions {
  kills: number;
  /** Decides the kinds of kills, the gaps between them and the workloads, but not where each kill lands. */
  seed: number;
  /** An empty folder. What is left in it explains a failure. */
  folder: string;
  /** The coordinator's program, from the sources or a build. */
  program: string;
  /** Whether to include workflows that need a sandbox. */
  confined: boolean;
  signal?: AbortSignal;
  onKill?: (done: number) => void;
}

export async function soak(options: SoakOptions): Promise<Report> {
  const { folder, seed } = options;
  const home = homeLayout(join(folder, 'home'));
  const outside = join(folder, 'outside');
  for (const made of [home.root, outside]) mkdirSync(made, { recursive: true });
  const ledger = new Ledger(join(outside, 'ledger'));
  const abort = new AbortController();
  options.signal?.addEventListener('abort', () => abort.abort(new Error('The soak was stopped.')));
  const killer = new Killer(options.program, home, abort);
  const caller = new Caller(home, abort.signal);
  const customer = new Customer(caller, await offers(options, ledger));
  const owner = new Owner(caller, ledger, customer.jobs);
  const fail = (error: unknown): void => abort.abort(error);

  /** `background` goes on until `work` is done. */
  async function during(
    work: () => Promise<unknown>,
    ...background: ((enough: AbortSignal) => Promise<void>)[]
  ): Promise<void> {
    const enough = new AbortController();
    const running = background.map((run) => run(enough.signal).catch(fail));
    await work().catch(fail);
    enough.abort();
    await Promise.all(running);
    abort.signal.throwIfAborted();
  }

  async function storm(): Promise<void> {
    await during(
      () => killer.keepKilling(options.kills, new Random(seed, 'kills'), (done) => options.onKill?.(done)),
      (enough) => customer.keepOrdering(new Random(seed, 'orders'), enough),
      (enough) => customer.keepMeddling(new Random(seed, 'meddling'), enough),
    );
    await untilNone(() => caller.list('open'), CLOSING_MS, abort.signal);
  }

  try {
    await killer.start();
    await owner.enroll();
    await during(storm, (enough) => owner.keepDeciding(enough));
    const cases = await casesOf(customer.jobs, caller, ledger);
    const problems = cases.flatMap(judge);
    const { length: made } = await caller.list('all');
    if (made !== cases.length)
      problems.push(`${cases.length} starts were acknowledged, and made ${made} work orders`);
    await killer.end('SIGTERM');
    const strays = await untilNone(async () => processesOf(folder), VANISHING_MS, abort.signal);
    problems.push(...strays.map(({ pid, command }) => `process ${pid} is left over: ${command}`));
    const verification = await runChore({ type: 'verify', home: home.root });
    problems.push(...verification.problems.map(({ text }) => `verify: ${text}`));
    const totals = {
      ...totalsOf(cases),
      'commands acknowledged': caller.acknowledged.length,
      'commands resent for want of an answer': caller.resent,
      'commands replayed after their answer': customer.replayed,
      'journal rows verified': verification.checked.journalRows,
    };
    return { kills: killsByKind(killer.kills, cases), totals, problems };
  } finally {
    await killer.end('SIGKILL');
  }
}

/** Gives what is left when the time is up. */
async function untilNone<Item>(
  find: () => Promise<Item[]>,
  ms: number,
  signal: AbortSignal,
): Promise<Item[]> {
  for (const deadline = Date.now() + ms; ; await sleep(200, undefined, { signal })) {
    const left = await find();
    if (left.length === 0 || Date.now() > deadline) return left;
  }
}

async function offers(
  { folder, seed, confined }: SoakOptions,
  ledger: Ledger,
): Promise<Iterator<Offer, never>> {
  const { workloads, files } = workloadsFor(ledger.file);
  const project = join(folder, 'project');
  createRepository(project, files);
  const praxis = new Praxis({ home: join(folder, 'home') });
  const prepared = new Map<string, Offer>();
  for (const [name, workload] of Object.entries(workloads)) {
    const { definition, origin } = await praxis.prepare(workload.workflow, project);
    prepared.set(name, { workload, source: { definition, origin } });
  }
  const weights = { ...WEIGHTS, ...(confined && CONFINED_WEIGHTS) };
  return new Random(seed, 'workloads')
    .deal<WorkloadName>(weights)
    .map((name) => prepared.get(name)!) as Iterator<Offer, never>;
}

function createRepository(path: string, files: Record<string, string>): void {
  mkdirSync(path);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(path, name), content);
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const command of ['init -q -b main', 'add -A', 'commit -q -m Begin'])
    execFileSync('git', [...identity, ...command.split(' ')], { cwd: path });
}

async function casesOf(jobs: Job[], caller: Caller, ledger: Ledger): Promise<Case[]> {
  const lines = Map.groupBy(ledger.read(), ({ job }) => job);
  const acknowledged = Map.groupBy(caller.acknowledged, ({ result }) => result.workOrderId);
  const cases: Case[] = [];
  for (const job of jobs) {
    const { workOrderId } = job;
    cases.push({
      job,
      status: await caller.query({ type: 'status', workOrderId }),
      history: (await caller.query({ type: 'history', workOrderId, limit: 10_000 })).entries,
      lines: lines.get(job.name) ?? [],
      acknowledged: acknowledged.get(workOrderId) ?? [],
    });
  }
  return cases;
}
