import type { Config } from '../config.ts';
import { log } from './log.ts';
import { SpanQueue } from './span-queue.ts';

/** The start does not wait for the exporter's libraries. */
export function openTraces(traces: NonNullable<Config['traces']>, home: string): SpanQueue {
  const sender = import('./otlp.ts').then(({ otlpSender }) => otlpSender(traces, home));
  return new SpanQueue(async (spans) => (await sender)(spans), log);
}
