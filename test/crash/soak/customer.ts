// The load: starts work orders, steers them, and sends old commands again.

import { setTimeout as sleep } from 'node:timers/promises';
import { PraxisError, type Command, type CommandResult, type Prepared } from '../../../src/index.ts';
import type { Caller } from './caller.ts';
import type { Random } from './random.ts';
import type { Workload } from './workloads.ts';

/** More would only queue for the processor, and then die of the kills again and again. */
const MAX_MOVING = 6;
const MAX_OPEN = 40;
const LOOK_EVERY_MS = 100;

export interface Offer {
  workload: Workload;
  source: Omit<Prepared, 'credentials'>;
}

export interface Job {
  name: string;
  workOrderId: string;
  workload: Workload;
}

export class Customer {
  readonly jobs: Job[] = [];
  /** Acknowledged commands that were sent once more, and gave their recorded result. */
  replayed = 0;
  readonly #caller: Caller;
  readonly #offers: Iterator<Offer, never>;

  constructor(caller: Caller, offers: Iterator<Offer, never>) {
    this.#caller = caller;
    this.#offers = offers;
  }

  async keepOrdering(random: Random, enough: AbortSignal): Promise<void> {
    while (!enough.aborted) {
      const open = await this.#caller.list('open');
      const moving = open.filter(({ settled }) => !settled).length;
      if (moving >= MAX_MOVING || open.length >= MAX_OPEN) await sleep(LOOK_EVERY_MS);
      else await this.#order(random);
    }
  }

  async keepMeddling(random: Random, enough: AbortSignal): Promise<void> {
    while (!enough.aborted) {
      await sleep(random.below(6 * LOOK_EVERY_MS));
      await this.#replay(random);
      const workOrderId = this.jobs.at(-1 - random.below(MAX_MOVING))?.workOrderId;
      if (workOrderId === undefined || !random.oneIn(3)) continue;
      if (random.oneIn(6)) {
        await this.#steer({ type: 'cancel', workOrderId });
      } else if (await this.#steer({ type: 'pause', workOrderId })) {
        await sleep(random.below(LOOK_EVERY_MS));
        await this.#steer({ type: 'resume', workOrderId });
      }
    }
  }

  async #order(random: Random): Promise<void> {
    const { workload, source } = this.#offers.next().value;
    const name = `job-${this.jobs.length}`;
    const workOrderId = (await this.#caller.command({ type: 'start', ...source, inputs: { job: name } }))
      .workOrderId!;
    this.jobs.push({ name, workOrderId, workload });
    for (const data of workload.signals ?? []) {
      await sleep(random.below(LOOK_EVERY_MS));
      await this.#steer({ type: 'signal', workOrderId, name: 'go', data });
    }
  }

  /** False if the work order has moved on, as it may have. */
  async #steer(command: Command): Promise<boolean> {
    try {
      await this.#caller.command(command);
      return true;
    } catch (error) {
      if (error instanceof PraxisError && error.code === 'WRONG_STATE') return false;
      throw error;
    }
  }

  async #replay(random: Random): Promise<void> {
    const { acknowledged } = this.#caller;
    const { request, result } = acknowledged[random.below(acknowledged.length)]!;
    const again = await this.#caller.send<CommandResult>('/commands', request);
    if (again.workOrderId !== result.workOrderId || again.message !== result.message)
      throw new Error(
        `A "${request.command.type}" gave ${JSON.stringify(again)}, after "${result.message}".`,
      );
    this.replayed++;
  }
}
