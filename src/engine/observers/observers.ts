// All that watches the engine for an operator. It decides nothing, and until it is asked it only counts.

import type { Event } from '../../core/events.ts';
import type { Batch } from '../../store/store.ts';
import type { Coordinator } from '../coordinator.ts';
import type { LiveTree } from '../live-tree.ts';
import type { SlotKind } from '../ports.ts';
import { Census, type Totals } from './census.ts';
import { Readiness } from './readiness.ts';
import type { Span } from './spans.ts';
import { Tally } from './tally.ts';
import { Tracer } from './tracer.ts';

export interface SpanSink {
  /** It waits for nothing. */
  add(span: Span): void;
  readonly counts: { sent: number; dropped: number };
}

export interface Telemetry {
  /** Set if traces are wanted. */
  spans?: SpanSink;
  /** A line for the log about something that is no fault of Praxis, such as a hold. */
  inform?: (message: string, fields: Record<string, string | undefined>) => void;
}

export interface Reading {
  tally: Tally;
  spans: SpanSink['counts'];
  takesCommits: boolean;
  slots: Record<SlotKind, number>;
  freeSlots: Record<SlotKind, number>;
  /** Absent while the store cannot be read. */
  totals: Totals | undefined;
}

/** A scrape is answered within Prometheus's usual ten seconds, whatever the store does. */
const CENSUS_PATIENCE_MS = 5000;

export class Observers {
  readonly tally = new Tally();
  readonly readiness: Readiness;
  readonly #coordinator: Coordinator;
  readonly #inform: Telemetry['inform'];
  readonly #tracer: Tracer | undefined;
  #census: Census | undefined;

  constructor(coordinator: Coordinator) {
    const { ports, commits } = coordinator;
    const { spans, inform } = ports.telemetry ?? {};
    this.#coordinator = coordinator;
    this.readiness = new Readiness(commits, ports.clock);
    this.#inform = inform;
    this.#tracer = spans && new Tracer(ports.store, commits, (span) => spans.add(span));
  }

  /** Just before the event is applied. */
  note(live: LiveTree, event: Event, at: number): void {
    this.tally.count(event);
    this.#tracer?.note(live, event, at);
    if (event.type === 'hold.raised') {
      const { holdId, step, reason } = event;
      this.#tell('A hold was raised.', { workOrderId: live.tree.id, holdId, step, reason });
    } else if (event.type === 'run.ended' && event.state === 'FAILED') {
      this.#tell('A run failed.', { workOrderId: event.workOrderId, kind: event.error?.kind });
    }
  }

  #tell(message: string, fields: Record<string, string | undefined>): void {
    const inform = this.#inform;
    if (inform) this.#coordinator.commits.afterCommit(() => inform(message, fields));
  }

  committed(batch: Batch, ms: number): void {
    this.tally.commits++;
    this.tally.commitMs += ms;
    this.#census?.committed(batch);
  }

  async read(): Promise<Reading> {
    const { ports, scheduler } = this.#coordinator;
    const census = (this.#census ??= new Census(this.#coordinator));
    const late = Promise.withResolvers<undefined>();
    const cancel = ports.clock.after(CENSUS_PATIENCE_MS, () => late.resolve(undefined));
    const [takesCommits, totals] = await Promise.all([
      this.readiness.takesCommits(),
      Promise.race([census.totals().catch(() => undefined), late.promise]),
    ]);
    cancel();
    const spans = ports.telemetry?.spans?.counts ?? { sent: 0, dropped: 0 };
    return {
      tally: this.tally,
      spans,
      takesCommits,
      slots: ports.concurrency,
      freeSlots: scheduler.free(),
      totals,
    };
  }
}
