// One root in memory: it applies events, and lets the core move every step that they woke.

import FlatQueue from 'flatqueue';
import { advance } from '../core/decide/advance.ts';
import { checkClock, checkRestore, newSegment, takeOver } from '../core/decide/recovery.ts';
import type { Event } from '../core/events.ts';
import { evolve, type Observer } from '../core/evolve/index.ts';
import { NotLoaded, type Context, type Wanted } from '../core/facts.ts';
import type { Outcome } from '../core/outcome.ts';
import type { Node, Tree, WorkOrder } from '../core/state.ts';
import { currentRun, dueAfter, isLive, isTopLevel, rootOrder } from '../core/tree.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { RootRow } from '../store/store.ts';
import type { Plan } from '../workflow/plan.ts';
import type { CommitLoop } from './commit-loop.ts';
import type { Directories } from './directories.ts';
import { FactCache } from './fact-cache.ts';
import type { Journal } from './journal.ts';
import type { Observers } from './observers/observers.ts';
import { OrderRows } from './order-rows.ts';
import type { Ports } from './ports.ts';

const NO_PLANS = new Map<string, Plan>();

/** What a live tree needs from the coordinator around it. */
export interface Surroundings {
  ports: Ports;
  commits: CommitLoop;
  observers: Observers;
  directories: Directories;
  restore: Context['restore'];
  /** It has something to commit. */
  changed(live: LiveTree): void;
  /** `position` names the event in the journal. */
  applied(live: LiveTree, event: Event, position: number): void;
  ready(live: LiveTree, node: Node): void;
  /** It has loaded what it was waiting for. */
  unblocked(live: LiveTree): void;
  dependsOn(live: LiveTree, workOrderId: string): void;
  dependsNoMore(live: LiveTree, workOrderId: string): void;
}

export class LiveTree implements Observer {
  readonly journal: Journal;
  readonly tree: Tree;
  readonly facts: FactCache;
  readonly rows: OrderRows;
  /** How many requests are using it. */
  users = 0;
  /** While this is set, nothing is decided that reads or records an outcome. */
  loading: Promise<void> | undefined;
  /** A fault in the engine stops this tree, and leaves the others running. */
  broken: PraxisError | undefined;
  /** It has left memory. Whoever still holds it has a past state, and a newer copy may be deciding. */
  evicted = false;
  readonly #around: Surroundings;
  readonly #agenda = new Set<Node>();
  /** Fan-outs go last, so that a member between two of its steps still holds its slot. */
  readonly #fanOuts = new Set<Node>();
  readonly #timers = new FlatQueue<Node>();
  readonly #dueAt = new WeakMap<Node, number>();
  /** The work orders whose ends it is to be told of. */
  readonly #followed = new Set<string>();
  #stored: RootRow | undefined;
  #justLoaded: boolean;

  constructor(around: Surroundings, journal: Journal, stored?: RootRow) {
    this.#around = around;
    this.#stored = stored;
    this.#justLoaded = stored !== undefined;
    this.journal = journal;
    this.tree = journal.tree;
    this.facts = new FactCache(around.ports, around.directories, journal.root);
    this.rows = new OrderRows(around.ports, journal);
  }

  context(): Context {
    const { ports, restore } = this.#around;
    return { tree: this.tree, now: ports.clock.now(), epoch: ports.store.epoch, restore, facts: this.facts };
  }

  /** It has work that a new coordinator must pick up unasked. */
  get busy(): boolean {
    const { loads, brakes } = currentRun(rootOrder(this.tree)).root;
    if (this.broken) return false;
    return (
      loads.running > 0 ||
      (loads.queued > 0 && brakes === 0) ||
      this.loading !== undefined ||
      this.#followed.size > 0
    );
  }

  /** The store said that it was due. Writing its row even if nothing happened corrects that, or meets the fence. */
  rewriteRoot(): void {
    this.#stored = undefined;
    this.#around.changed(this);
  }

  /** Nothing of the agenda is stored: after loading, every step is simply asked again. */
  wakeAll(): void {
    for (const node of this.tree.nodes.values()) this.wake(node);
  }

  apply(events: Event[], context: Context, plans: ReadonlyMap<string, Plan> = NO_PLANS): void {
    if (events.length === 0) return;
    const { tree } = this;
    const change = { tree, at: context.now, observer: this, plans };
    const opening = events[0]!.type === 'segment.started' ? [] : newSegment(context);
    this.#around.changed(this);
    for (const event of opening.length > 0 ? [...opening, ...events] : events) {
      this.#around.observers.note(this, event, context.now);
      evolve(change, event);
      this.rows.note(event);
      this.#around.applied(this, event, this.journal.append(context.now, event));
    }
  }

  /** Runs a decision and all that follows from it. One that lacks facts is dropped, to be asked for again. */
  turn(decide?: (context: Context) => void): void {
    if (this.broken || this.evicted) return;
    const context = this.context();
    try {
      // An idle tree waits with its new segment until it has something to record, so that reading it writes nothing.
      if (this.#justLoaded && this.busy) this.apply(takeOver(context), context);
      this.#justLoaded = false;
      this.#raiseDoubts(context);
      decide?.(context);
      // The decision may have started a new run.
      if (decide) this.#raiseDoubts(context);
      if (!this.loading) this.#drain(context);
    } catch (error) {
      if (error instanceof NotLoaded) void this.#load(error.wanted);
      else this.#break(error);
    }
  }

  #raiseDoubts(context: Context): void {
    this.apply(checkRestore(context), context);
    this.apply(checkClock(context), context);
  }

  /** Gives `read` a tree that has nothing left to do by itself, and the facts that it asks for. */
  async consult<Result>(read: (context: Context) => Result): Promise<Result> {
    for (;;) {
      if (!this.loading) this.turn();
      if (this.broken) throw this.broken;
      try {
        if (!this.loading) return read(this.context());
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        void this.#load(error.wanted);
      }
      await this.loading;
    }
  }

  #drain(context: Context): void {
    while ((this.#timers.peekValue() ?? Infinity) <= context.now) {
      const node = this.#timers.pop()!;
      this.#dueAt.delete(node);
      this.wake(node);
    }
    for (;;) {
      for (const node of this.#agenda) this.#visit(context, node, this.#agenda);
      const fanOut = this.#fanOuts.values().next().value;
      if (!fanOut) return;
      this.#visit(context, fanOut, this.#fanOuts);
    }
  }

  #visit(context: Context, node: Node, queue: Set<Node>): void {
    const events = isLive(this.tree, node) || isTopLevel(node) ? advance(context, node) : [];
    queue.delete(node);
    this.apply(events, context);
    if (node.phase === 'ready' && events.length === 0) this.#around.ready(this, node);
    const dueAt = dueAfter(node, context.now);
    if (dueAt === undefined || dueAt === this.#dueAt.get(node)) return;
    this.#dueAt.set(node, dueAt);
    this.#timers.push(node, dueAt);
  }

  #load(wanted: Wanted): Promise<void> {
    const around = this.#around;
    if (wanted.standing) {
      this.#followed.add(wanted.standing);
      around.dependsOn(this, wanted.standing);
    }
    around.changed(this);
    return (this.loading = around.commits
      .flushed()
      .then(() => this.facts.load(wanted))
      .catch((error: unknown) => this.#break(error))
      .then(() => {
        this.loading = undefined;
        around.changed(this);
        this.turn();
        around.unblocked(this);
      }));
  }

  #break(error: unknown): void {
    const message = `A fault in Praxis stopped work order ${this.tree.id}: ${(error as Error).message}`;
    this.broken = new PraxisError(
      'INTERNAL',
      `${message} Its record is whole; "praxis stop" loads it afresh.`,
    );
    this.#around.ports.log(message, error);
    this.#around.changed(this);
  }

  /** Adds this tree's rows to the batch. Returns when its next timer is due. */
  seal(): number | null {
    const { batch } = this.#around.commits;
    this.journal.seal(batch);
    if (!this.broken) {
      this.journal.snapshotIfDue(batch, this.#around.ports.caches.snapshotAfterBytes);
      this.rows.seal(batch);
    }
    if (!this.loading && this.#followed.size > 0) this.#trimFollowed();
    if (!this.loading) this.facts.trim(this.busy);
    const row = {
      no: this.journal.root,
      id: this.tree.id,
      seq: this.journal.nextSeq - 1,
      busy: this.busy,
      dueAt: this.#nextDue(),
    };
    if (row.seq !== this.#stored?.seq || row.busy !== this.#stored.busy || row.dueAt !== this.#stored.dueAt)
      batch.roots.push(row);
    this.#stored = row;
    return row.dueAt;
  }

  /** It follows only the open work orders that a step still waits for. */
  #trimFollowed(): void {
    const { standings } = this.facts;
    const awaited = new Set<string>();
    for (const { awaits } of this.tree.waiting)
      if (awaits && 'workOrder' in awaits) awaited.add(awaits.workOrder);
    for (const id of this.#followed) {
      const state = standings.get(id)?.state;
      if (state === 'open' && awaited.has(id)) continue;
      this.#followed.delete(id);
      this.#around.dependsNoMore(this, id);
      // Only an end stays true. One that is open may close, and one that was not found may come to be.
      if (state === 'open' || state === undefined) standings.delete(id);
    }
  }

  #nextDue(): number | null {
    for (let node = this.#timers.peek(); node && !this.broken; node = this.#timers.peek()) {
      const dueAt = this.#timers.peekValue()!;
      if (isLive(this.tree, node) && dueAfter(node, dueAt - 1) === dueAt) return dueAt;
      if (this.#dueAt.get(node) === dueAt) this.#dueAt.delete(node);
      this.#timers.pop();
    }
    return null;
  }

  wake(node: Node): void {
    (node.step.kind === 'each' ? this.#fanOuts : this.#agenda).add(node);
  }

  recorded(key: string, outcome: Outcome): void {
    const body = JSON.stringify(outcome);
    this.facts.remember(key, outcome, body.length);
    this.#around.commits.batch.results.push({ root: this.journal.root, key, body });
  }

  stale(key: string): void {
    this.facts.forgetOutcomes();
    this.#around.commits.batch.results.push({ root: this.journal.root, key });
  }

  touched(order: WorkOrder): void {
    this.rows.touch(order);
  }
}
