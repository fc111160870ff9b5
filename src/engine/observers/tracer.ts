// Makes a span of each thing that ends, and hands it on once that end is committed.

import type { Event, EventOf } from '../../core/events.ts';
import type { Attempt, Node } from '../../core/state.ts';
import { isTopLevel, subtree } from '../../core/tree.ts';
import type { Store } from '../../store/store.ts';
import type { CommitLoop } from '../commit-loop.ts';
import { entriesOf } from '../journal.ts';
import type { LiveTree } from '../live-tree.ts';
import { attemptSpan, orderSpan, runSpan, stepSpan, type Span } from './spans.ts';

const ROWS_PER_READ = 64;

const hasSpan = (node: Node): boolean => node.startedAt !== undefined && !isTopLevel(node);

/** When each of these attempts started. They were running last, so the journal is read from its end. */
async function startsOf(store: Store, { journal }: LiveTree, ids: Set<string>): Promise<Map<string, number>> {
  const starts = new Map<string, number>();
  for (let last = journal.nextSeq - 1; last > 0 && starts.size < ids.size; last -= ROWS_PER_READ) {
    const rows = await store.journal(journal.root, Math.max(last - ROWS_PER_READ, 0), ROWS_PER_READ);
    for (const [at, event] of rows.flatMap(entriesOf)) {
      if (event.type === 'attempt.started' && ids.has(event.attemptId)) starts.set(event.attemptId, at);
    }
  }
  return starts;
}

export class Tracer {
  readonly #store: Store;
  readonly #commits: CommitLoop;
  readonly #send: (span: Span) => void;
  readonly #starts = new Map<string, number>();
  /** Of the attempts that an earlier coordinator started. */
  readonly #lostStarts = new WeakMap<LiveTree, Promise<Map<string, number>>>();
  /** Two events of one commit may both have looked at a step. */
  readonly #watched = new WeakSet<Node>();

  constructor(store: Store, commits: CommitLoop, send: (span: Span) => void) {
    this.#store = store;
    this.#commits = commits;
    this.#send = send;
  }

  /** Before the event is applied, since what ends may leave the tree. */
  note(live: LiveTree, event: Event, at: number): void {
    const { tree } = live;
    if (event.type === 'attempt.started') this.#starts.set(event.attemptId, at);
    else if (event.type === 'attempt.ended')
      this.#endAttempt(live, tree.running.get(event.attemptId)!, event, at);
    else if (event.type === 'run.ended') this.#post(live, runSpan(tree, event, at));
    else if (event.type === 'order.closed') this.#post(live, orderSpan(tree, event, at));
    else if (event.type === 'change.activated') this.#watch(live, [...tree.nodes.values()], at);
    else if (event.type === 'steps.reset')
      this.#watch(
        live,
        event.steps.flatMap((path) => [...subtree(tree.nodes.get(path)!)]),
        at,
      );
    else if (event.type === 'step.ended') {
      const node = tree.nodes.get(event.step)!;
      if (hasSpan(node)) this.#post(live, stepSpan(tree, node, event, at));
    }
  }

  /** A fault may have kept the event out of the journal. */
  #post(live: LiveTree, span: Span, isDue = (): boolean => true): void {
    this.#commits.afterCommit(() => {
      if (!live.broken && isDue()) this.#send(span);
    });
  }

  /** A step that is taken away has no end of its own, and its attempts would be left without a parent. */
  #watch(live: LiveTree, nodes: Node[], at: number): void {
    for (const node of nodes) {
      if (!hasSpan(node) || node.phase === 'ended') continue;
      const span = stepSpan(live.tree, node, { status: 'stale' }, at);
      this.#watched.add(node);
      this.#post(live, span, () => node.phase === 'ended' && !node.ending && this.#watched.delete(node));
    }
  }

  #endAttempt(live: LiveTree, attempt: Attempt, event: EventOf<'attempt.ended'>, at: number): void {
    const startedAt = this.#starts.get(attempt.id);
    const span = attemptSpan(live.tree, attempt, event, { startedAt: startedAt ?? at, at });
    if (this.#starts.delete(attempt.id)) return this.#post(live, span);
    const starts =
      this.#lostStarts.get(live) ??
      startsOf(this.#store, live, new Set(live.tree.running.keys())).catch(() => new Map<string, number>());
    this.#lostStarts.set(live, starts);
    void starts.then((found) =>
      this.#post(live, { ...span, startedAt: Math.min(found.get(attempt.id) ?? at, at) }),
    );
  }
}
