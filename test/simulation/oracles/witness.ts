// Passes all that happens in a history on to the oracles, and keeps their objections and the coverage.

import { inspect } from 'node:util';
import type { Event, EventOf } from '../../../src/core/events.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import type { Batch, JournalRow } from '../../../src/store/store.ts';
import type { Member } from '../people/team.ts';
import type { Climate } from '../world/climate.ts';
import type { Timeline } from '../world/timeline.ts';
import { ORACLES, type OracleName } from './index.ts';
import type { Sightings, Word } from './oracle.ts';
import { Records, RootRecord } from './record.ts';

export interface Objection {
  oracle: OracleName;
  message: string;
}

export interface WitnessOptions {
  /** The only oracle to ask. */
  oracle?: OracleName;
  trace?: (line: string) => void;
  /** Sees what the oracles see. */
  onlooker?: Partial<Sightings>;
}

const oneLine = (value: unknown): string =>
  inspect(value, { depth: 4, breakLength: Infinity, compact: true });

export class Witness {
  readonly record = new Records();
  readonly objections: Objection[] = [];
  /** How often each kind of event, hold, command and trouble was reached. */
  readonly coverage = new Map<string, number>();
  /** By challenge. */
  readonly words = new Map<string, Word>();
  readonly team: Member[] = [];
  readonly deferred: Promise<void>[] = [];
  /** How many batches have added to a journal. */
  commits = 0;
  readonly #timeline: Timeline;
  readonly #trace: WitnessOptions['trace'];
  readonly #watchers: Partial<Sightings>[];

  constructor(timeline: Timeline, climate: Climate, { oracle: only, trace, onlooker }: WitnessOptions) {
    this.#timeline = timeline;
    this.#trace = trace;
    this.#watchers = (only ? [only] : (Object.keys(ORACLES) as OracleName[])).map((oracle) =>
      ORACLES[oracle]({
        record: this.record,
        words: this.words,
        climate,
        awake: () => timeline.awake,
        object: (message) => this.#object(oracle, message),
        defer: (check) => this.deferred.push(check),
      }),
    );
    if (onlooker) this.#watchers.push(onlooker);
  }

  tell<Name extends keyof Sightings>(name: Name, ...sighting: Parameters<Sightings[Name]>): void {
    for (const watcher of this.#watchers) {
      (watcher[name] as ((...values: typeof sighting) => void) | undefined)?.(...sighting);
    }
  }

  /** Counts towards the coverage, and shows in the trace. */
  note(kind: string, detail?: unknown): void {
    this.#count(kind);
    this.trace(kind, detail);
  }

  trace(what: string, detail: unknown = ''): void {
    if (!this.#trace) return;
    const seconds = (this.#timeline.awake / 1000).toFixed(3).padStart(9);
    this.#trace(`${seconds} ${what} ${typeof detail === 'string' ? detail : oneLine(detail)}`.trimEnd());
  }

  committed(batch: Batch): void {
    for (const row of batch.journal) this.#read(row);
    if (batch.journal.length > 0) this.commits++;
    for (const { root, seq } of batch.snapshots) this.note('snapshot', `of root ${root} at row ${seq}`);
    this.tell('committed', batch);
    for (const { root } of batch.archived) this.note('archived', `root ${root}`);
    for (const row of batch.orders.values()) {
      const view = JSON.parse(row.view) as WorkOrderView;
      if (!view.imported) this.tell('shown', view);
    }
  }

  #read(row: JournalRow): void {
    const { entries } = JSON.parse(row.body) as { entries: [at: number, event: Event][] };
    const root = this.#rootOf(row, entries);
    let decided: { at: number; word: Word | undefined } | undefined;
    for (const [at, event] of entries) {
      if (event.type === 'human.decided') decided = { at, word: this.words.get(event.challengeId) };
      // A rerun from the same folder goes on with the workflow as changes have left it.
      const folder = event.type === 'run.started' ? event.source?.origin.folder : undefined;
      if (folder !== undefined && folder !== root.folder)
        root.use(this.record.blueprints.get(folder)!, folder);
      this.#count(`event ${event.type}`);
      if (event.type === 'hold.raised') this.#count(`hold ${event.reason}`);
      if (this.#trace) this.trace(`  ${root.id}#${row.seq}`, JSON.stringify(event));
      this.tell('journaled', { root, at, event, word: decided?.at === at ? decided.word : undefined });
      root.apply(event);
    }
  }

  #rootOf({ root }: JournalRow, entries: [number, Event][]): RootRecord {
    const { roots } = this.record;
    if (!roots.has(root)) {
      const [, opened] = entries.find(([, { type }]) => type === 'order.opened')!;
      roots.set(root, new RootRecord((opened as EventOf<'order.opened'>).workOrderId, this.record.drafts));
    }
    return roots.get(root)!;
  }

  #object(oracle: OracleName, message: string): void {
    this.objections.push({ oracle, message });
    this.trace(`OBJECTION by ${oracle}:`, message);
  }

  #count(kind: string): void {
    this.coverage.set(kind, (this.coverage.get(kind) ?? 0) + 1);
  }
}
