// Keeps the roots that have something to do in memory, and ties them to the commit loop and the workers.

import { EventEmitter } from 'node:events';
import type { Event } from '../core/events.ts';
import { rootIdOf } from '../core/names.ts';
import type { Node } from '../core/state.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { OrderRow, RootRow } from '../store/store.ts';
import { piecesOf } from '../workflow/lists.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { CommitLoop } from './commit-loop.ts';
import { Directories } from './directories.ts';
import { Journal } from './journal.ts';
import { LiveTree, type Surroundings } from './live-tree.ts';
import { Observers } from './observers/observers.ts';
import { Outbox } from './outbox.ts';
import { Plans } from './plans.ts';
import type { Ports } from './ports.ts';
import { Scheduler } from './scheduler.ts';
import { Supervisor } from './supervisor.ts';
import { Timers } from './timers.ts';
import { Vault } from './vault.ts';

/** After a restore, every open root is to be visited. */
const ROOTS_RECOVERED_AT_ONCE = 256;

/** What watchers of a root hear: a commit, a running step's activity, or that the coordinator is stopping. */
export type News = 'commit' | 'stopping' | { step: string; text: string };

export function unknownOrder(id: string): PraxisError {
  return new PraxisError('NOT_FOUND', `There is no work order ${id}. "praxis list" shows them all.`);
}

export class Coordinator implements Surroundings {
  readonly ports: Ports;
  readonly commits: CommitLoop;
  readonly restore: Surroundings['restore'];
  readonly observers: Observers;
  /** Of the imported missions. They are anyone's text, and no child's or attempt's id is made from one. */
  readonly missionIds: Set<string>;
  readonly directories = new Directories();
  readonly plans: Plans;
  readonly vault: Vault;
  readonly scheduler: Scheduler;
  readonly supervisor: Supervisor;
  /** Keyed by root id. */
  readonly news = new EventEmitter<Record<string, [News]>>().setMaxListeners(0);
  /** Each hears of every root that has been committed to, and of nothing once the coordinator stops. */
  readonly onlookers = new Set<(rootId?: string) => void>();
  /** What the last coordinator left has been picked up. A request about one root need not wait for this. */
  readonly recovered: Promise<void>;
  stopped = false;
  readonly #timers: Timers;
  readonly outbox: Outbox;
  readonly #trees = new Map<string, LiveTree>();
  readonly #opening = new Map<string, Promise<LiveTree>>();
  /** Oldest first. */
  readonly #idle = new Set<LiveTree>();
  #changed = new Set<LiveTree>();
  #committing = new Set<LiveTree>();
  /** The trees that wait for a work order to close, by its id. */
  readonly #followers = new Map<string, Set<LiveTree>>();
  #lastRootNo: number;

  constructor(ports: Ports, restore: Surroundings['restore'], missionIds: Set<string>) {
    this.missionIds = missionIds;
    this.ports = ports;
    this.restore = restore;
    this.#lastRootNo = ports.store.lastRootNo;
    this.commits = new CommitLoop(
      ports,
      () => this.#prepare(),
      (batch, ms) => this.observers.committed(batch, ms),
    );
    this.observers = new Observers(this);
    this.plans = new Plans(ports.store);
    this.vault = new Vault(ports);
    this.scheduler = new Scheduler(ports.concurrency, this.directories, (...admitted) =>
      this.supervisor.launch(...admitted),
    );
    this.supervisor = new Supervisor(ports, this.commits, this.vault, {
      released: (...ended) => this.scheduler.release(...ended),
      activity: (live, step, text) => this.news.emit(live.tree.id, { step, text }),
    });
    this.#timers = new Timers(ports, (ids) => this.#visitAll(ids));
    this.outbox = new Outbox(ports, this.commits);
    this.recovered = this.#recover();
  }

  async #recover(): Promise<void> {
    this.#timers.expect(0);
    this.outbox.send();
    for (const rootIds of piecesOf(await this.ports.store.busyRoots(), ROOTS_RECOVERED_AT_ONCE))
      if (!this.stopped) await this.#visitAll(rootIds);
  }

  async isIdle(): Promise<boolean> {
    if (await this.#timers.any()) return false;
    const underWay =
      this.supervisor.running + this.#changed.size + this.#committing.size + this.#opening.size;
    return underWay === 0 && !this.outbox.pending;
  }

  /** Without `force`, steps that must finish are waited for. */
  async stop(force: Promise<void>): Promise<void> {
    this.observers.readiness.stopping = true;
    this.scheduler.halt();
    this.#timers.close();
    this.outbox.close();
    await Promise.race([this.supervisor.windDown(), force]);
    await this.commits.confirmed().catch(() => {});
    this.stopped = true;
    for (const id of this.news.eventNames()) this.news.emit(id, 'stopping');
    for (const hear of this.onlookers) hear();
    await this.ports.executor.close();
    await this.commits.confirmed().catch(() => {});
  }

  peek(rootId: string): LiveTree | undefined {
    return this.#trees.get(rootId);
  }

  /** The stored view of a work order, once all that is decided is durable. */
  async row(workOrderId: string): Promise<OrderRow> {
    await this.commits.confirmed();
    const row = await this.ports.store.order(workOrderId);
    if (!row) throw unknownOrder(workOrderId);
    return row;
  }

  /** The root stays in memory until `work` is done. */
  async using<Result>(rootId: string, work: (live: LiveTree) => Promise<Result>): Promise<Result> {
    let live = this.#trees.get(rootId);
    while (!live) {
      await this.#open(rootId);
      live = this.#trees.get(rootId);
    }
    live.users++;
    this.#idle.delete(live);
    try {
      return await work(live);
    } finally {
      live.users--;
      this.#rest(live);
    }
  }

  /** A root that nothing knows of until `adopt`. */
  async draft(): Promise<LiveTree> {
    for (;;) {
      const id = this.ports.newId();
      if (!(await this.ports.store.root(id)) && !this.#trees.has(id) && !this.missionIds.has(id))
        return new LiveTree(this, new Journal(this.newRootNo(), id));
    }
  }

  newRootNo(): number {
    return ++this.#lastRootNo;
  }

  rootOf(workOrderId: string): string {
    return this.missionIds.has(workOrderId) ? workOrderId : rootIdOf(workOrderId);
  }

  adopt(live: LiveTree): void {
    this.#trees.set(live.tree.id, live);
  }

  #open(rootId: string): Promise<LiveTree> {
    let opening = this.#opening.get(rootId);
    if (!opening) {
      opening = this.#load(rootId).finally(() => this.#opening.delete(rootId));
      this.#opening.set(rootId, opening);
    }
    return opening;
  }

  async #load(rootId: string): Promise<LiveTree> {
    const row = await this.ports.store.root(rootId);
    if (!row || this.missionIds.has(rootId)) throw unknownOrder(rootId);
    const live = new LiveTree(this, await Journal.load(this.ports.store, this.plans, row), row);
    await this.supervisor.sweep(live);
    this.adopt(live);
    live.wakeAll();
    live.turn((context) => this.supervisor.reportLost(live, context));
    // Its stored flags may be out of date even if nothing happened.
    this.changed(live);
    return live;
  }

  async #visitAll(rootIds: string[]): Promise<void> {
    const visit = async (live: LiveTree): Promise<void> => {
      if (!live.broken) await live.consult(() => {}).catch(() => {});
      live.rewriteRoot();
    };
    await Promise.all(
      rootIds.map((id) => this.using(id, visit).catch((error: unknown) => this.#setAside(id, error))),
    );
    await this.commits.flushed();
  }

  /** A root that cannot be read must not keep the timers spinning. Asking about it gives the reason. */
  async #setAside(rootId: string, error: unknown): Promise<void> {
    if (!(error instanceof PraxisError)) throw error;
    this.ports.log(error.message);
    const row = (await this.ports.store.root(rootId)) as RootRow;
    this.commits.batch.roots.push({ ...row, dueAt: null });
  }

  #rest(live: LiveTree): void {
    this.#idle.delete(live);
    const uncommitted = this.#changed.has(live) || this.#committing.has(live);
    if (uncommitted || live.users > 0 || live.busy || live.broken || this.peek(live.tree.id) !== live) return;
    this.#idle.add(live);
    if (this.#idle.size <= this.ports.caches.idleTrees) return;
    const oldest = this.#idle.values().next().value!;
    this.#idle.delete(oldest);
    this.#trees.delete(oldest.tree.id);
    oldest.evicted = true;
  }

  #prepare(): void {
    this.scheduler.fill();
    const sealed = (this.#committing = this.#changed);
    this.#changed = new Set();
    // Reading a work order may load it, which must not look like a change to one who reads it at each change.
    const moved = [...sealed].filter(({ journal, broken }) => journal.hasPending || broken);
    const dueAt = sealed
      .values()
      .reduce((earliest, live) => Math.min(earliest, live.seal() ?? Infinity), Infinity);
    this.commits.afterCommit(() => {
      this.#committing = new Set();
      this.#timers.expect(dueAt);
      for (const { tree } of moved) {
        this.news.emit(tree.id, 'commit');
        for (const hear of this.onlookers) hear(tree.id);
      }
      for (const live of sealed) this.#rest(live);
    });
  }

  changed(live: LiveTree): void {
    this.#changed.add(live);
    this.#idle.delete(live);
    this.commits.request();
  }

  applied(live: LiveTree, event: Event, position: number): void {
    this.supervisor.follow(live, event);
    this.outbox.note(live, event, position);
    if (event.type === 'run.ended' && event.state === 'COMPLETED')
      this.#tellFollowers(event.workOrderId, event.output ?? null);
    if (event.type !== 'order.closed') return;
    if (event.disposition === 'CANCELED') this.#tellFollowers(event.workOrderId, undefined);
    if (event.workOrderId === live.tree.id) this.vault.forget(live.tree.id);
  }

  ready(live: LiveTree, node: Node): void {
    this.scheduler.offer(live, node);
    this.commits.request();
  }

  unblocked(live: LiveTree): void {
    this.scheduler.unblock(live);
  }

  dependsOn(live: LiveTree, workOrderId: string): void {
    this.#followers.set(workOrderId, (this.#followers.get(workOrderId) ?? new Set<LiveTree>()).add(live));
  }

  dependsNoMore(live: LiveTree, workOrderId: string): void {
    const followers = this.#followers.get(workOrderId);
    if (followers?.delete(live) && followers.size === 0) this.#followers.delete(workOrderId);
  }

  #tellFollowers(workOrderId: string, output: Json | undefined): void {
    for (const live of this.#followers.get(workOrderId) ?? []) {
      this.commits.afterCommit(() => {
        if (live.evicted) return;
        live.facts.standings.set(
          workOrderId,
          output === undefined ? { state: 'canceled' } : { state: 'completed', output },
        );
        for (const node of live.tree.waiting) live.wake(node);
        this.changed(live);
        live.turn();
      });
    }
    this.#followers.delete(workOrderId);
  }
}
