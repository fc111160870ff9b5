// Every attempt of a tree, without its output.

import type { Figures } from '../../core/events.ts';
import type { AttemptView } from '../../protocol/insights.ts';
import type { AttemptResult } from '../../workflow/job.ts';
import { append } from '../../workflow/lists.ts';
import { isWithin } from '../../workflow/step-path.ts';
import { withAncestors, type Moment, type OrderBook, type OrderRecord } from './orders.ts';

const MESSAGE_CHARACTERS = 500;

export type AttemptRecord = Omit<AttemptView, 'logSize'>;

function messageOf(result: AttemptResult): string | undefined {
  const message = 'error' in result ? result.error.message : 'message' in result ? result.message : undefined;
  return message?.slice(0, MESSAGE_CHARACTERS).toWellFormed();
}

function charge(attempt: AttemptRecord, { cost = '0', tokens = '0' }: Figures): void {
  attempt.cost = cost;
  attempt.tokens = tokens;
}

export class AttemptBook {
  readonly #orders: OrderBook;
  /** Oldest first, with those of the children. */
  readonly #byOrder = new Map<OrderRecord, AttemptRecord[]>();
  /** Those that run, or wait to be reconciled. */
  readonly #unsettled = new Map<string, AttemptRecord>();

  constructor(orders: OrderBook) {
    this.#orders = orders;
  }

  /** `within` is a path of the whole tree. */
  of(order: OrderRecord, within?: string): AttemptRecord[] {
    const all = this.#byOrder.get(order) ?? [];
    return within === undefined ? all : all.filter(({ step }) => isWithin(step, within));
  }

  note({ event, at, node }: Moment): void {
    if (!('attemptId' in event)) return;
    const { attemptId } = event;
    if (event.type === 'attempt.started') {
      const run = this.#orders.runOf(node!.run);
      const attempt: AttemptRecord = {
        attemptId,
        step: event.step,
        runId: run.id,
        segmentId: run.segments.at(-1)!.segmentId,
        operationId: event.operationId,
        check: event.check === true,
        startedAt: at,
        result: 'running',
        cost: '0',
        tokens: '0',
      };
      this.#unsettled.set(attemptId, attempt);
      for (const order of withAncestors(run.order)) append(this.#byOrder, order, attempt);
      return;
    }
    const attempt = this.#unsettled.get(attemptId);
    if (!attempt) return;
    if (event.type === 'attempt.metered') charge(attempt, event.used);
    if (event.type === 'attempt.ended') {
      const { result, uncertain } = event;
      Object.assign(attempt, { endedAt: at, result: result.end, exitCode: result.exitCode });
      attempt.message = messageOf(result);
      charge(attempt, event.charge);
      if (uncertain) attempt.effect = 'unknown';
      else this.#unsettled.delete(attemptId);
    }
    if (event.type === 'attempt.reconciled') {
      attempt.effect = event.applied ? 'applied' : 'not-applied';
      charge(attempt, event.charge);
      this.#unsettled.delete(attemptId);
    }
  }
}
