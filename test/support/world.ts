// A real coordinator, store and workers on a throwaway home, driven through the public client.

import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { startHost, type Host, type HostParts } from '../../src/host/host.ts';
import { systemClock } from '../../src/host/system.ts';
import { verifyHome } from '../../src/host/verify.ts';
import {
  Praxis,
  type Command,
  type HistoryEntry,
  type RunOptions,
  type Status,
  type StepView,
  type Work,
} from '../../src/index.ts';
import { writeFiles } from './files.ts';
import { configure, testDatabase } from './stores.ts';

export const PASSPHRASE = 'a phrase for tests';

export interface WorldOptions {
  files?: Record<string, string>;
  config?: string;
  /** A PostgreSQL URL, or false for SQLite. By default, the store that the tests run on. */
  database?: string | false;
  /** Runs the coordinator as a process of its own, which can be killed. In this process, its clock can be set. */
  separate?: boolean;
  git?: boolean;
  executor?: HostParts['executor'];
}

export function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: 30_000, interval: 25 });
}

export function git(cwd: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function stepOf(status: Status, path: string): StepView {
  const step = status.steps.find((candidate) => candidate.path === path);
  if (!step) throw new Error(`No step ${path} among ${status.steps.map((known) => known.path).join(', ')}`);
  return step;
}

export const statuses = (status: Status) =>
  Object.fromEntries(status.steps.map((step) => [step.path, step.status]));
export const holdsOf = (status: Status) =>
  status.holds.map(({ reason, step }) => `${reason} ${step}`).toSorted();
export const gatesOf = (status: Status) => status.gates.map(({ step }) => step).toSorted();

export class World {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-test-')));
  readonly home = join(this.root, 'home');
  readonly cwd = join(this.root, 'project');
  readonly praxis = new Praxis({ home: this.home });
  /** How far the coordinator's wall clock is ahead of the real one. */
  offsetMs = 0;
  /** Set by a test that harms the home on purpose. Every other home is verified when its test ends. */
  damaged = false;
  #host: Host | undefined;
  #executor: HostParts['executor'];
  #session: string | undefined;

  static async create(options: WorldOptions = {}): Promise<World> {
    const database = (options.database ?? testDatabase()) || undefined;
    const world = new World();
    onTestFinished(() => world.#dispose());
    mkdirSync(world.cwd);
    mkdirSync(world.home);
    writeFiles(world.cwd, options.files ?? {});
    configure(world.home, options.config, database);
    if (options.git) {
      git(world.cwd, 'init', '-q', '-b', 'main');
      git(world.cwd, 'add', '-A');
      git(world.cwd, 'commit', '-q', '--allow-empty', '-m', 'Begin');
    }
    world.#executor = options.executor;
    if (!options.separate) await world.#serve();
    return world;
  }

  write(name: string, content: string): void {
    writeFiles(this.cwd, { [name]: content });
  }

  /** The lines that steps have appended to a file, so that a repeat shows. */
  ledger(name = 'ledger'): string[] {
    const file = join(this.cwd, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** Takes a workflow as an object, or as YAML text. */
  start(workflow: string | object, options: RunOptions = {}): Promise<Work> {
    return this.praxis.run(this.#source(workflow), { cwd: this.cwd, ...options });
  }

  async run(workflow: string | object, options: RunOptions = {}): Promise<{ work: Work; status: Status }> {
    const work = await this.start(workflow, options);
    return { work, status: await work.wait() };
  }

  async prepared(workflow: string | object) {
    const { definition, origin } = await this.praxis.prepare(this.#source(workflow), this.cwd);
    return { definition, origin };
  }

  /** For workflows with agents, on any machine. */
  async startUnconfined(workflow: string | object, inputs = {}): Promise<Work> {
    const { workOrderId } = await this.decide({
      type: 'start',
      ...(await this.prepared(workflow)),
      inputs,
      unconfined: true,
    });
    return this.praxis.work(workOrderId!);
  }

  /** Plays the owner, who enrols at the first decision. */
  async decide(command: Command) {
    const { challengeId, enrolled } = await this.praxis.challenge(command);
    if (!enrolled) await this.enroll();
    const proof = this.#session
      ? { challengeId, session: this.#session }
      : { challengeId, passphrase: PASSPHRASE };
    const result = await this.praxis.command(command, { proof });
    this.#session = result.session;
    return result;
  }

  async enroll(name = 'owner'): Promise<void> {
    const command = { type: 'enroll', name } as const;
    const { challengeId } = await this.praxis.challenge(command);
    this.#session = (
      await this.praxis.command(command, { proof: { challengeId, newPassphrase: PASSPHRASE } })
    ).session;
  }

  async approve(work: Work, step?: string): Promise<Status> {
    await this.decide({ type: 'approve', workOrderId: work.id, step });
    return work.wait();
  }

  async history(work: Work, type?: string): Promise<HistoryEntry[]> {
    const { entries } = await this.praxis.query({ type: 'history', workOrderId: work.id, limit: 10_000 });
    return entries.filter((entry) => type === undefined || entry.type === type);
  }

  async why(work: Work, step?: string): Promise<string> {
    const { reasons } = await this.praxis.query({ type: 'why', workOrderId: work.id, step });
    return reasons.flatMap(({ text, commands }) => [text, ...commands]).join('\n');
  }

  reaches(work: Work, path: string, status: StepView['status']): Promise<Status> {
    return eventually(async () => {
      const found = await work.status();
      expect(stepOf(found, path).status).toBe(status);
      return found;
    });
  }

  moveClock(ms: number): void {
    this.offsetMs += ms;
    this.#session = undefined;
  }

  /** Stops the coordinator in this process, and starts another after the clock has moved on. */
  async restart(downtimeMs = 0, meanwhile?: () => Promise<void>): Promise<void> {
    await this.#host!.stop(true);
    await this.#host!.ended;
    await meanwhile?.();
    this.moveClock(downtimeMs);
    await this.#serve();
  }

  /** SIGKILL. The next request starts a new coordinator. */
  async kill(): Promise<void> {
    const pid = (await this.praxis.coordinatorPid())!;
    expect(pid).not.toBe(process.pid);
    process.kill(pid, 'SIGKILL');
    this.#session = undefined;
    await eventually(async () => expect(await this.praxis.coordinatorPid()).not.toBe(pid));
  }

  #source(workflow: string | object): string | object {
    if (typeof workflow !== 'string' || !workflow.includes('steps:')) return workflow;
    const file = join(this.cwd, 'workflow.yaml');
    writeFileSync(file, workflow);
    return file;
  }

  async #serve(): Promise<void> {
    const clock = { ...systemClock, now: () => Date.now() + this.offsetMs };
    this.#host = await startHost(this.home, { clock, executor: this.#executor });
  }

  async #dispose(): Promise<void> {
    await this.praxis.close();
    await (this.#host ? this.#host.stop(true) : this.praxis.stop({ force: true }));
    const { database, databaseMark } = this.praxis.home;
    const damaged = this.damaged || ![database, databaseMark].some((file) => existsSync(file));
    const problems = damaged ? [] : (await verifyHome(this.praxis.home, undefined)).problems;
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    expect(problems).toEqual([]);
  }
}

/** A shell line that waits until the test writes this file. */
export const untilFile = (name: string): string => `until [ -e ${name} ]; do sleep 0.02; done`;

export const refusal = (code: string, message: string | RegExp = ''): object => ({
  code,
  message: typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
});

export const ledgerReaches = (world: World, count: number) =>
  eventually(() => expect(world.ledger()).toHaveLength(count));
