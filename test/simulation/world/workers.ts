// One coordinator's executor. Its reports can come twice, late, and from attempts that are long over.

import type { Allowance, Executor, Inspection, Place, Report, Task } from '../../../src/protocol/executor.ts';
import type { Finding, Probe, ProbeRequest } from '../../../src/protocol/probe.ts';
import { behave } from './behaviour.ts';
import { Cellar } from './cellar.ts';
import { REPOSITORIES, type Outside } from './outside.ts';
import { Process } from './process.ts';
import { never, type Life, type Surroundings } from './surroundings.ts';

export class Workers implements Executor {
  readonly housekeeping: Cellar;
  readonly #around: Surroundings;
  readonly #outside: Outside;
  readonly #life: Life;
  readonly #own = new Map<string, Process>();

  constructor(around: Surroundings, outside: Outside, life: Life) {
    this.#around = around;
    this.#outside = outside;
    this.#life = life;
    this.housekeeping = new Cellar(around, outside, life);
  }

  start(task: Task, listener: (report: Report) => void): void {
    const { witness } = this.#around;
    const life = this.#life;
    const outside = this.#outside;
    life.pass('beforeSpawn');
    if (!life.alive) return;
    witness.tell('dispatched', task, life.epoch);
    const spec = witness.record.attempt(task.attemptId)?.spec;
    // The durability oracle has objected to an attempt that the journal does not know.
    if (!spec) return;
    const exited = (): void => {
      this.#own.delete(task.attemptId);
      outside.processes.delete(task.attemptId);
      witness.tell('exited', task);
    };
    const process = new Process(this.#around, task, (report) => this.#relay(task, report, listener), exited);
    this.#own.set(task.attemptId, process);
    outside.processes.set(task.attemptId, process);
    void behave({ ...this.#around, outside, life, process, spec }).then((result) => process.end(result));
  }

  extend(attemptId: string, allowance: Allowance): void {
    if (this.#life.alive) this.#own.get(attemptId)?.extend(allowance);
  }

  stop(attemptId: string): void {
    const { random, witness } = this.#around;
    const scripted = witness.record.attempt(attemptId)?.spec.script?.stopMs;
    if (this.#life.alive) void this.#own.get(attemptId)?.stop(scripted ?? random.of(0, 10, 30, 500));
  }

  async sweep(attemptIds: string[]): Promise<void> {
    await this.#takeTime();
    for (const id of attemptIds)
      this.#outside.processes.get(id)?.end({ end: 'interrupted', message: 'swept' });
  }

  async inspect(place: Place): Promise<Inspection | undefined> {
    const { random, climate } = this.#around;
    await this.#takeTime();
    if (random.chance(climate.troubles.obstacle)) throw new Error('it is gone');
    const state = this.#outside.treeOf(place);
    await this.#takeTime();
    return state && { ...state, diff: `the changes up to ${state.tree}`, truncated: false };
  }

  async findRepository(folder: string): Promise<{ root: string; head: string } | undefined> {
    await this.#takeTime();
    return folder.startsWith(REPOSITORIES) ? { root: folder, head: 'commit0' } : undefined;
  }

  async probe({ agents }: ProbeRequest): Promise<Probe> {
    await this.#takeTime();
    const found = (): Finding => ({ ok: this.#around.random.chance(0.95), detail: 'as it is' });
    return {
      agents: agents.map(({ type }) => ({ name: type, program: found(), login: found() })),
      sandbox: { ok: this.#around.random.chance(0.5), detail: 'bubblewrap' },
    };
  }

  async close(): Promise<void> {
    await this.#takeTime();
    for (const process of this.#own.values()) {
      if (this.#around.random.chance(0.5)) process.kill();
      else process.end({ end: 'interrupted', message: 'its worker was closed' });
    }
  }

  /** Steps die with the coordinator, but some linger until the next one sweeps them. */
  orphan(): void {
    for (const process of this.#own.values()) if (this.#around.random.chance(0.6)) process.kill();
  }

  #relay(task: Task, report: Report, listener: (report: Report) => void): void {
    const { random, climate, timeline, witness } = this.#around;
    if (!this.#life.alive) return;
    witness.tell('reported', task, report);
    listener(report);
    if (!random.chance(climate.troubles.echo)) return;
    const differs = report.type === 'ended' && random.chance(0.5);
    const echo: Report = differs
      ? { type: 'ended', result: { end: 'succeeded', output: 'too late' } }
      : report;
    timeline.after(random.of(0, 100, 1500, 5000), () => this.#life.alive && listener(echo));
  }

  async #takeTime(): Promise<void> {
    await this.#around.timeline.sleep(this.#around.random.between(0, 40));
    if (!this.#life.alive) await never();
  }
}
