// The human: approves, raises limits, and settles unknown effects by looking at the ledger.

import { setTimeout as sleep } from 'node:timers/promises';
import {
  PraxisError,
  type Challenge,
  type Command,
  type ErrorCode,
  type HoldView,
  type WorkOrderView,
} from '../../../src/index.ts';
import type { Caller } from './caller.ts';
import type { Job } from './customer.ts';
import { APPROVED, LIMIT, type Ledger } from './ledger.ts';
import { PRICE } from './workloads.ts';

const PASSPHRASE = 'a phrase for the soak';
const RAISE = 3 * PRICE;
const LOOK_EVERY_MS = 100;
/** What a restart, or the work order's moving on, does to a decision that is under way. */
const OVERTAKEN: ErrorCode[] = ['CHALLENGE_INVALID', 'STALE_MATERIAL', 'WRONG_STATE'];

export class Owner {
  readonly #caller: Caller;
  readonly #ledger: Ledger;
  readonly #jobs: Job[];
  #session: string | undefined;

  constructor(caller: Caller, ledger: Ledger, jobs: Job[]) {
    this.#caller = caller;
    this.#ledger = ledger;
    this.#jobs = jobs;
  }

  async enroll(): Promise<void> {
    const command = { type: 'enroll', name: 'owner' } as const;
    const { challengeId } = await this.#challenge(command);
    this.#session = (await this.#caller.command(command, { challengeId, newPassphrase: PASSPHRASE })).session;
  }

  async keepDeciding(enough: AbortSignal): Promise<void> {
    while (!enough.aborted) {
      for (const view of (await this.#caller.list('open')).toReversed()) {
        const job = this.#jobs.find(({ workOrderId }) => workOrderId === view.workOrderId);
        if (job) await this.#attend(job.name, view).catch(unlessOvertaken);
      }
      await sleep(LOOK_EVERY_MS);
    }
  }

  async #attend(job: string, view: WorkOrderView): Promise<void> {
    const { workOrderId } = view;
    for (const hold of view.holds) await this.#resolve(job, view, hold);
    for (const { step } of view.gates) {
      await this.#decide({ type: 'approve', workOrderId, step }, () =>
        this.#ledger.append({ job, key: APPROVED, value: step }),
      );
    }
  }

  async #resolve(job: string, { workOrderId, usage }: WorkOrderView, hold: HoldView): Promise<void> {
    const step = hold.step!;
    if (hold.reason === 'UNKNOWN_EFFECT') return this.#reconcile(workOrderId, step);
    if (hold.limit?.scope === 'step') {
      // An agent that is killed again and again uses up its own maxCost. The work order's limit still binds it.
      const limits = { cost: String((hold.limit.revision + 1) * PRICE) };
      return this.#decide({ type: 'limit', workOrderId, step: hold.limit.step, limits });
    }
    if (hold.reason === 'LIMIT') {
      const cost = String(Number(usage.cost.limit) + RAISE);
      return this.#decide({ type: 'limit', workOrderId, limits: { cost } }, () =>
        this.#ledger.append({ job, key: LIMIT, value: cost }),
      );
    }
    if (hold.reason !== 'STEP_FAILED' || !/interrupted \d+ times/.test(hold.message))
      throw new Error(
        `Kills should not lead to ${hold.reason} at ${step} of ${workOrderId}: ${hold.message}`,
      );
    await this.#caller.command({ type: 'retry', workOrderId, step });
  }

  /** The ledger is read while the hold stands, and so relies on the engine to have ended the old attempt. */
  async #reconcile(workOrderId: string, step: string): Promise<void> {
    const { steps } = await this.#caller.query({ type: 'status', workOrderId });
    const { status, operationId } = steps.find(({ path }) => path === step)!;
    if (status !== 'held') return;
    const applied = this.#ledger.read().some(({ value }) => value === operationId);
    await this.#decide({ type: 'reconcile', workOrderId, steps: [step], applied, note: 'By the ledger.' });
  }

  /** `record` comes before the decision is sent, so nothing that rests on it can be earlier in the ledger. */
  async #decide(command: Command, record?: () => void): Promise<void> {
    const { challengeId } = await this.#challenge(command);
    const session = this.#session;
    record?.();
    try {
      const proof = session ? { challengeId, session } : { challengeId, passphrase: PASSPHRASE };
      this.#session = (await this.#caller.command(command, proof)).session;
    } catch (error) {
      // A session ends with its coordinator.
      if (!session || !(error instanceof PraxisError) || error.code !== 'VERIFICATION_FAILED') throw error;
      this.#session = undefined;
      await this.#decide(command);
    }
  }

  #challenge(command: Command): Promise<Challenge> {
    return this.#caller.send('/approval-challenges', { command });
  }
}

function unlessOvertaken(error: unknown): void {
  if (!(error instanceof PraxisError && OVERTAKEN.includes(error.code))) throw error;
}
