// A budget is a budget. Keeps its own books for every scope, and compares what the engine shows with them.

import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { Books, type Testimony } from './books.ts';
import type { Entry, Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';
import { amountsOf, METERS, type Amounts, type Scope } from './scopes.ts';

function mismatchIn({ usage }: WorkOrderView, scope: Scope): string | undefined {
  const attempts = ['attempts', scope.attempts, 0] as const;
  const meters = METERS.map((meter) => [meter, scope.spent(meter), scope.reserved(meter)] as const);
  for (const [dimension, spent, reserved] of [...meters, attempts]) {
    const { spent: shownSpent, reserved: shownReserved, limit } = usage[dimension];
    const shown = `${shownSpent} spent, ${shownReserved} reserved, limit ${limit}`;
    const counted = `${spent} spent, ${reserved} reserved, limit ${scope.limits[dimension]}`;
    if (shown !== counted) return `its ${dimension} as ${shown}; the books have ${counted}`;
  }
  return undefined;
}

export const ledger: Oracle = (bench) => {
  const allBooks = new Map<RootRecord, Books>();
  const running = new Map<string, { since: number; metered: Amounts }>();
  const testimonies = new Map<string, Testimony>();

  function booksOf(root: RootRecord): Books {
    if (!allBooks.has(root)) allBooks.set(root, new Books(root, (message) => bench.object(message)));
    return allBooks.get(root)!;
  }

  function keepTime({ root, at, event }: Entry, { scopes }: Books): void {
    if (event.type === 'step.started') for (const scope of scopes.ownedBy(event.step)) scope.startedAt ??= at;
    if (event.type === 'run.started')
      scopes.startRun(root.orders.get(event.workOrderId)!.prefix, event.runId, at);
    if (event.type !== 'clock.accepted') return;
    for (const scope of scopes.all()) if (scope.startedAt !== undefined) scope.startedAt -= event.backMs;
  }

  return {
    journaled(entry) {
      const { root, at, event } = entry;
      const books = booksOf(root);
      keepTime(entry, books);
      if (event.type === 'reserve.granted') books.grantReserve(event.step);
      const resolved = event.type === 'hold.resolved' ? root.holds.get(event.holdId) : undefined;
      if (resolved?.reason === 'LIMIT') for (const path of resolved.steps) books.withdrawReserve(path);
      if (event.type === 'attempt.started') books.admit(event, at);
      if (event.type === 'attempt.metered') books.meter(event, at);
      if (event.type === 'attempt.reconciled') books.reconcile(event);
      if (event.type === 'restore.reconciled') books.addLostSpend(event);
      if (event.type === 'limit.changed') books.changeLimits(event);
      if (event.type !== 'attempt.ended') return;
      const wasLost = root.attempts.get(event.attemptId)!.epoch !== root.epoch;
      books.end(event, wasLost ? undefined : testimonies.get(event.attemptId));
    },

    dispatched({ attemptId }) {
      running.set(attemptId, { since: bench.awake(), metered: amountsOf() });
    },

    reported({ attemptId }, report) {
      const flight = running.get(attemptId)!;
      if (report.type === 'metered') flight.metered = amountsOf(report.usage);
      if (report.type !== 'ended') return;
      const activeMs = bench.awake() - flight.since;
      testimonies.set(attemptId, { metered: flight.metered, result: report.result, activeMs });
    },

    shown(view) {
      const root = bench.record.rootOf(view.workOrderId)!;
      const mismatch = mismatchIn(view, booksOf(root).scopes.ofOrder(view.workOrderId)!);
      if (mismatch) bench.object(`${view.workOrderId} shows ${mismatch}`);
    },
  };
};
