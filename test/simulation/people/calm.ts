// The second part: nothing fails any more, and a human does what the engine says until every work order is closed.

import type { Command } from '../../../src/protocol/commands.ts';
import { status, type WorkOrderView } from '../../../src/protocol/views.ts';
import type { Simulation } from '../simulation.ts';
import { NO_TROUBLES } from '../world/climate.ts';
import { CAREFUL } from './client.ts';
import { hintsIn } from './hints.ts';

/** Longer than any wait, back-off or quota in a generated workflow, and shorter than a step's default timeout. */
const PATIENCE_MS = 10 * 60_000;
/** Some workflows cannot succeed: one may name another approver, or time out before its own wait ends. */
const MAX_RETRIES = 2;
const MAX_REFUSALS = 5;
const MAX_ROUNDS = 500;

class Stuck extends Error {}

function needsAttention({ settled, gates, holds, schedule }: WorkOrderView): boolean {
  return settled || gates.length + holds.length > 0 || typeof schedule?.nextAt === 'number';
}

class Attendant {
  readonly #simulation: Simulation;
  readonly #given = new Map<string, number>();
  readonly #refused = new Map<string, number>();

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
  }

  /** Goes by the stored list, since asking about a work order would wake it and so hide a lost timer. */
  async closeAll(): Promise<void> {
    const { client } = this.#simulation;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const seen = this.#simulation.witness.commits;
      const answer = await client.query({ type: 'list', filter: 'open' });
      if ('refusal' in answer) throw new Stuck(answer.message);
      const { workOrders } = answer.result;
      if (workOrders.length === 0) return;
      let acted = false;
      for (const view of workOrders.filter(needsAttention)) acted = (await this.#attend(view)) || acted;
      if (!acted && !(await this.#movesOn(seen))) throw new Stuck(await this.#describe(workOrders));
    }
    throw new Stuck(`work orders are still open after ${MAX_ROUNDS} rounds`);
  }

  async #attend({ workOrderId, schedule }: WorkOrderView): Promise<boolean> {
    if (typeof schedule?.nextAt === 'number' && !this.#given.has(workOrderId)) {
      this.#given.set(workOrderId, 1);
      await this.#simulation.client.give({ type: 'unschedule', workOrderId });
      return true;
    }
    const seen = this.#simulation.witness.commits;
    const answer = await this.#simulation.client.query({ type: 'why', workOrderId });
    if ('refusal' in answer) throw new Stuck(answer.message);
    const hints = hintsIn(answer.result);
    for (const [forward] of hints) await this.#follow(forward!, workOrderId, seen);
    return hints.length > 0;
  }

  async #follow(command: Command, rootId: string, seen: number): Promise<void> {
    const { client, timeline, witness } = this.#simulation;
    const key = JSON.stringify({ ...command, repeat: undefined });
    if (command.type === 'rerun') this.#given.delete(rootId);
    if ((command.type === 'retry' || command.type === 'rerun') && count(this.#given, key) > MAX_RETRIES)
      return this.#giveUp(command, rootId);
    const reply = await client.give(command);
    if ('result' in reply) return void this.#refused.delete(key);
    if (reply.refusal === 'NOT_AN_APPROVER') return this.#giveUp(command, rootId);
    if (reply.refusal === 'THROTTLED') return timeline.sleep(10_000);
    // A hint may be out of date once something else has happened.
    if (witness.commits === seen && count(this.#refused, key) > MAX_REFUSALS)
      throw new Stuck(`the hint ${key} is refused: ${reply.message}`);
    await timeline.sleep(500);
  }

  async #giveUp(command: Command, rootId: string): Promise<void> {
    const { client, witness } = this.#simulation;
    const step = 'step' in command ? command.step : undefined;
    witness.note('human gave up', command);
    const reply = await client.give({ type: 'cancel', workOrderId: rootId, step });
    if ('refusal' in reply) await client.give({ type: 'cancel', workOrderId: rootId });
  }

  async #movesOn(seen: number): Promise<boolean> {
    const { timeline, witness } = this.#simulation;
    for (let waitMs = 300; waitMs < 2 * PATIENCE_MS; waitMs *= 2) {
      await timeline.sleep(waitMs);
      if (witness.commits > seen) return true;
    }
    return false;
  }

  async #describe(open: WorkOrderView[]): Promise<string> {
    const { workOrderId, run } = open.at(-1)!;
    const answer = await this.#simulation.client.query({ type: 'why', workOrderId });
    return `${workOrderId} stands still as ${run.state}, with nothing to do: ${JSON.stringify(answer)}`;
  }
}

function count(counts: Map<string, number>, key: string): number {
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts.get(key)!;
}

async function untilIdle({ machine, timeline }: Simulation): Promise<void> {
  for (let waitMs = 100; !(await machine.call((engine) => engine.isIdle()).catch(() => false)); waitMs *= 2) {
    if (waitMs > PATIENCE_MS)
      throw new Stuck('every work order is closed, but the engine never becomes idle');
    await timeline.sleep(waitMs);
  }
}

async function showAll({ scene, client, witness }: Simulation): Promise<void> {
  for (const { id: workOrderId } of scene.roots) {
    const answer = await client.query({ type: 'status', workOrderId });
    if ('refusal' in answer) throw new Stuck(answer.message);
    const { steps: _steps, nextCursor: _cursor, archivedAt: _at, ...view } = answer.result;
    witness.tell('shown', view);
    const { error } = status.safeParse(answer.result);
    if (error) witness.tell('faulted', error);
  }
}

export async function calm(simulation: Simulation): Promise<void> {
  const { climate, client, machine, witness } = simulation;
  witness.trace('calm');
  Object.assign(climate, { troubles: NO_TROUBLES, workMs: 50 });
  client.manners = CAREFUL;
  machine.mend();
  try {
    await new Attendant(simulation).closeAll();
    await untilIdle(simulation);
    await showAll(simulation);
    witness.tell('finished', machine.disk);
  } catch (error) {
    if (!(error instanceof Stuck)) throw error;
    witness.tell('stuck', error.message);
  }
}
