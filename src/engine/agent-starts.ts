// Keeps an agent from burying people under work orders that wait for their contract.

import { CONTRACT_GATE } from '../core/names.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Coordinator } from './coordinator.ts';
import { viewOf } from './order-rows.ts';

const MAX_WAITING_EACH = 20;
/** Only the newest of the inbox are counted, which is where a flood would be. */
const ROWS_READ = 1000;

export class AgentStarts {
  readonly #coordinator: Coordinator;
  /** One at a time, so that each sees those before it. */
  #latest: Promise<unknown> = Promise.resolve();

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  admit<Result>(agent: string, start: () => Promise<Result>): Promise<Result> {
    const started = this.#latest.then(() => this.#requireRoom(agent)).then(start);
    this.#latest = started.catch(() => {});
    return started;
  }

  async #requireRoom(agent: string): Promise<void> {
    const { commits, ports } = this.#coordinator;
    await commits.confirmed();
    const waiting = (await ports.store.orders('inbox', Number.MAX_SAFE_INTEGER, ROWS_READ))
      .map(viewOf)
      .filter(({ startedBy, gates }) => startedBy === agent && gates[0]?.step === CONTRACT_GATE);
    if (waiting.length < MAX_WAITING_EACH) return;
    throw new PraxisError(
      'THROTTLED',
      `${waiting.length} work orders of ${agent} wait for a human. Ask one to go through "praxis inbox".`,
    );
  }
}
