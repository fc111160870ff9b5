// An oracle watches what crosses the engine's ports and API, and objects when a promise is broken.

import type { Event } from '../../../src/core/events.ts';
import type { EngineRequest } from '../../../src/engine/engine.ts';
import type { CommandResult } from '../../../src/protocol/commands.ts';
import type { ErrorCode } from '../../../src/protocol/errors.ts';
import type { Report, Task, TreeState } from '../../../src/protocol/executor.ts';
import type { Challenge, WorkOrderView } from '../../../src/protocol/views.ts';
import type { Batch } from '../../../src/store/store.ts';
import type { Member } from '../people/team.ts';
import type { Climate } from '../world/climate.ts';
import type { Disk } from '../world/memory-store.ts';
import type { Records, RootRecord } from './record.ts';

export type Reply = { result: CommandResult } | { refusal: ErrorCode; message: string };

/** A request that a human sent with true credentials, after seeing this challenge. */
export interface Word {
  request: EngineRequest;
  challenge: Challenge;
}

export interface Entry {
  /** As it was before this event. */
  root: RootRecord;
  at: number;
  event: Event;
  /** The human's word that this event follows from, if any. */
  word: Word | undefined;
}

export interface Sightings {
  /** An event has become durable. */
  journaled(entry: Entry): void;
  /** After the events in it. */
  committed(batch: Batch): void;
  /** The store has come from a backup. */
  restored(): void;
  /** A work order as the engine shows it, at a moment when no later event exists. */
  shown(view: WorkOrderView): void;
  dispatched(task: Task, epoch: number): void;
  /** The step's own code begins, in a workspace that holds `tree`. */
  began(task: Task, tree: TreeState | undefined): void;
  /** It has done what it is for. */
  acted(task: Task): void;
  calledModel(task: Task, spentBefore: { cost: number; tokens: number }): void;
  /** A report reaches a living coordinator for the first time. */
  reported(task: Task, report: Report): void;
  exited(task: Task): void;
  /** Without a member, it is the home's operator that sends it. */
  sent(request: EngineRequest, member: Member | undefined): void;
  replied(request: EngineRequest, reply: Reply): void;
  /** The engine has thrown something other than a refusal. */
  faulted(error: unknown): void;
  logged(message: string, error: unknown): void;
  /** An archive's file has been written. */
  shelved(rootId: string, lines: string[]): void;
  /** `gc` has removed a stored file, named by its digest, or a folder. */
  discarded(thing: string): void;
  notified(body: string): void;
  /** Humans have done all that they can, and a work order is still open. */
  stuck(why: string): void;
  /** Every work order has closed, and the engine is idle. */
  finished(disk: Disk): void;
}

interface Bench {
  record: Records;
  /** By challenge. */
  words: ReadonlyMap<string, Word>;
  climate: Climate;
  /** Milliseconds that the machine has been awake. */
  awake(): number;
  object(message: string): void;
  /** For a check that has to wait, but needs no simulated time. */
  defer(check: Promise<void>): void;
}

export type Oracle = (bench: Bench) => Partial<Sightings>;
