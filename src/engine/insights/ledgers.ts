// Every scope that a tree has had, with whom it belongs to.

import { localPath } from '../../core/commands/ruling.ts';
import { ownScopes, usageOf } from '../../core/ledger.ts';
import type { Node, Scope, Tree } from '../../core/state.ts';
import { currentRun } from '../../core/tree.ts';
import type { LedgerView } from '../../protocol/insights.ts';
import { LIMIT_NAMES } from '../../workflow/vocabulary.ts';
import type { Moment, OrderBook, OrderRecord, RunRecord } from './orders.ts';

export interface LedgerRecord {
  scope: Scope;
  run: RunRecord;
  /** Of its latest owner: the passes of a loop share one ledger, and so do the runs of a work order. */
  key: string;
  path: string;
  step: string;
  endedAt?: number;
}

const hasLimits = ({ limits }: Scope): boolean => Object.keys(limits).length > 0;

function isInside(run: RunRecord, outer: RunRecord): boolean {
  const { within, runs } = run.order;
  return run === outer || (run === runs.at(-1) && within !== undefined && isInside(within, outer));
}

export class LedgerBook {
  readonly #orders: OrderBook;
  readonly #ledgers = new Map<Scope, LedgerRecord>();

  constructor(orders: OrderBook) {
    this.#orders = orders;
  }

  /** Outer ones first, in tree order. */
  of(tree: Tree, order: OrderRecord): LedgerRecord[] {
    const ledgers = new Map(this.#ledgers);
    for (const node of tree.nodes.values())
      if (node.phase === 'pending')
        for (const ledger of this.#ownedBy(node)) ledgers.set(ledger.scope, ledger);
    const current = order.runs.at(-1)!;
    return [...ledgers.values()]
      .filter(({ scope, run }) => hasLimits(scope) && isInside(run, current))
      .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -1 : 1));
  }

  note({ event, at, node, order }: Moment): void {
    switch (event.type) {
      case 'run.started':
        return this.#open(currentRun(order).root);
      case 'step.started':
        return this.#open(node!);
      case 'step.ended':
        return this.#end(
          ownScopes(node!).filter(({ kind }) => kind !== 'workOrder'),
          at,
        );
      case 'order.closed':
        return this.#end([order.scope], at);
      default:
    }
  }

  #open(node: Node): void {
    for (const ledger of this.#ownedBy(node)) this.#ledgers.set(ledger.scope, ledger);
  }

  #end(scopes: Scope[], at: number): void {
    for (const scope of scopes) {
      const ledger = this.#ledgers.get(scope);
      if (ledger) ledger.endedAt = at;
    }
  }

  #ownedBy(node: Node): LedgerRecord[] {
    const { key, path, run } = node;
    return ownScopes(node)
      .toReversed()
      .map((scope) => ({ scope, run: this.#orders.runOf(run), key, path, step: localPath(node) }));
  }
}

export function ledgerView(
  { scope, run, path, step, endedAt }: LedgerRecord,
  prefix: string,
  now: number,
): LedgerView {
  const meters = LIMIT_NAMES.flatMap((dimension) => {
    const limit = scope.limits[dimension];
    if (limit === undefined) return [];
    const spent = dimension === 'reserve' ? scope.spent.reserve : usageOf(scope, dimension, endedAt ?? now);
    const reserved = dimension === 'attempts' || dimension === 'elapsed' ? 0n : scope.reserved[dimension];
    return { dimension, spent: spent.toString(), reserved: reserved.toString(), limit: limit.toString() };
  });
  return {
    scope: scope.kind,
    workOrderId: run.order.id,
    step: step || undefined,
    path: path.slice(prefix.length).replace(/\.$/, '') || undefined,
    ended: endedAt !== undefined,
    meters,
  };
}
