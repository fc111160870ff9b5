// Hands out worker slots, one work order after another. Work that waits holds no slot.

import Denque from 'denque';
import { admit } from '../core/decide/admission.ts';
import type { Work } from '../core/decide/work.ts';
import type { Context } from '../core/facts.ts';
import type { Attempt, Node, WorkOrder } from '../core/state.ts';
import { isLive } from '../core/tree.ts';
import type { Directories } from './directories.ts';
import type { LiveTree } from './live-tree.ts';
import type { SlotKind } from './ports.ts';

function slotKind({ step, task }: Node): SlotKind {
  return (step.kind === 'agent' || step.kind === 'call') && task!.check !== 'due' ? step.kind : 'run';
}

/** One work order's ready steps of one kind. */
interface Lane {
  live: LiveTree;
  order: WorkOrder;
  nodes: Denque<Node>;
}

interface Slots {
  free: number;
  turns: Denque<Lane>;
  lanes: Map<WorkOrder, Lane>;
}

/**
 * The steps of one tree that something running keeps back, by what that is. Each kind has a line of its own,
 * since the head of a line holds up the rest until it has a slot.
 */
type Parking = Map<object, Map<SlotKind, Denque<Node>>>;

export class Scheduler {
  readonly #slots: Record<SlotKind, Slots>;
  readonly #directories: Directories;
  readonly #start: (live: LiveTree, node: Node, kind: SlotKind, work: Work) => void;
  readonly #known = new WeakSet<Node>();
  readonly #parked = new WeakMap<LiveTree, Parking>();
  /** The trees with a line at each obstacle, which may be another tree's doing. */
  readonly #parkedAt = new WeakMap<object, Set<LiveTree>>();
  /** The head of a parked line that is having another try, and what the line waits for. */
  readonly #trying = new WeakMap<Node, object>();
  /** The lanes of trees that are loading facts. */
  readonly #blocked = new Map<LiveTree, [Slots, Lane][]>();
  #halted = false;

  constructor(
    concurrency: Record<SlotKind, number>,
    directories: Directories,
    start: (live: LiveTree, node: Node, kind: SlotKind, work: Work) => void,
  ) {
    const slots = (free: number): Slots => ({ free, turns: new Denque(), lanes: new Map() });
    this.#slots = {
      agent: slots(concurrency.agent),
      run: slots(concurrency.run),
      call: slots(concurrency.call),
    };
    this.#directories = directories;
    this.#start = start;
  }

  offer(live: LiveTree, node: Node): void {
    if (this.#known.has(node)) return;
    this.#known.add(node);
    this.#laneOf(live, node, node.task ? slotKind(node) : 'run').nodes.push(node);
  }

  release(live: LiveTree, attempt: Attempt, kind: SlotKind): void {
    this.#slots[kind].free++;
    this.reconsider(live);
    const freed = this.#directories.leave(attempt);
    if (freed) for (const other of this.#parkedAt.get(freed) ?? []) this.#unpark(other, freed);
  }

  /** Only the head of each line tries again. The rest follow one by one while they get through. */
  reconsider(live: LiveTree): void {
    for (const obstacle of this.#parked.get(live)?.keys() ?? []) this.#unpark(live, obstacle);
  }

  unblock(live: LiveTree): void {
    for (const [slots, lane] of this.#blocked.get(live) ?? []) slots.turns.unshift(lane);
    this.#blocked.delete(live);
  }

  free(): Record<SlotKind, number> {
    const { agent, run, call } = this.#slots;
    return { agent: agent.free, run: run.free, call: call.free };
  }

  halt(): void {
    this.#halted = true;
  }

  /** Admitting one step can make others ready, of any kind. */
  fill(): void {
    const all = Object.entries(this.#slots) as [SlotKind, Slots][];
    const canServe = ([, { free, turns }]: [SlotKind, Slots]): boolean =>
      !this.#halted && free > 0 && !turns.isEmpty();
    for (let next = all.find(canServe); next; next = all.find(canServe)) this.#serve(...next);
  }

  #serve(kind: SlotKind, slots: Slots): void {
    const lane = slots.turns.shift()!;
    const { live, nodes } = lane;
    if (!live.loading) live.turn();
    if (!live.loading) live.turn((context) => this.#admitNext(lane, kind, context));
    if (nodes.isEmpty() || live.broken || live.evicted) slots.lanes.delete(lane.order);
    else if (live.loading) this.#blocked.set(live, [...(this.#blocked.get(live) ?? []), [slots, lane]]);
    else slots.turns.push(lane);
  }

  #admitNext({ live, nodes }: Lane, kind: SlotKind, context: Context): void {
    const node = nodes.peekFront()!;
    const isReady = node.phase === 'ready' && isLive(live.tree, node);
    // It joined this lane for its check, and has been reconciled since.
    const isMisplaced = isReady && slotKind(node) !== kind;
    const admission = isReady && !isMisplaced ? admit(context, node) : { events: [] };
    nodes.shift();
    const waitedFor = this.#trying.get(node);
    if (waitedFor) this.#trying.delete(node);
    if ('waitFor' in admission) {
      this.#park(live, node, kind, admission.waitFor, waitedFor === admission.waitFor);
    } else {
      this.#known.delete(node);
      if (isMisplaced) this.offer(live, node);
      live.apply(admission.events, context);
    }
    if (waitedFor && !('waitFor' in admission && admission.waitFor === waitedFor))
      this.#unparkHead(live, waitedFor, kind);
    if ('waitFor' in admission || !admission.work) return;
    this.#slots[kind].free--;
    this.#directories.enter(node.task!.attempt!);
    this.#start(live, node, kind, admission.work);
  }

  #laneOf(live: LiveTree, node: Node, kind: SlotKind): Lane {
    const slots = this.#slots[kind];
    const { order } = node.run;
    let lane = slots.lanes.get(order);
    if (!lane) {
      slots.lanes.set(order, (lane = { live, order, nodes: new Denque() }));
      slots.turns.push(lane);
    }
    return lane;
  }

  #park(live: LiveTree, node: Node, kind: SlotKind, obstacle: object, first: boolean): void {
    let parking = this.#parked.get(live);
    if (!parking) this.#parked.set(live, (parking = new Map()));
    let lines = parking.get(obstacle);
    if (!lines) parking.set(obstacle, (lines = new Map()));
    let line = lines.get(kind);
    if (!line) lines.set(kind, (line = new Denque()));
    this.#parkedAt.set(obstacle, (this.#parkedAt.get(obstacle) ?? new Set<LiveTree>()).add(live));
    if (first) line.unshift(node);
    else line.push(node);
  }

  #unpark(live: LiveTree, obstacle: object): void {
    for (const kind of this.#parked.get(live)?.get(obstacle)?.keys() ?? [])
      this.#unparkHead(live, obstacle, kind);
  }

  #unparkHead(live: LiveTree, obstacle: object, kind: SlotKind): void {
    const parking = this.#parked.get(live);
    const lines = parking?.get(obstacle);
    const line = lines?.get(kind);
    if (!line) return;
    const node = line.shift()!;
    if (line.isEmpty()) lines!.delete(kind);
    if (lines!.size === 0) parking!.delete(obstacle);
    this.#trying.set(node, obstacle);
    this.#laneOf(live, node, kind).nodes.push(node);
  }
}
