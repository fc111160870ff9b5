// Sends finished spans as OTLP over HTTP.

import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import type { Span } from '../../engine/observers/spans.ts';
import type { Config } from '../config.ts';
import { valueOf } from '../secrets.ts';

type Traces = NonNullable<Config['traces']>;
type Exported = Parameters<OTLPTraceExporter['export']>[0][number];

const SAMPLED = 1;
const INTERNAL = 0;
const STATUS = { unset: { code: 0 }, error: { code: 2 } };
const SCOPE = { name: 'praxis' };

/** OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES tell one installation from another. */
const resource = defaultResource()
  .merge(resourceFromAttributes({ 'service.name': 'praxis' }))
  .merge(detectResources({ detectors: [envDetector] }));

const timeOf = (ms: number): [number, number] => [Math.floor(ms / 1000), (ms % 1000) * 1e6];

function exported({
  traceId,
  spanId,
  parentId,
  name,
  startedAt,
  endedAt,
  failed,
  attributes,
}: Span): Exported {
  return {
    name,
    kind: INTERNAL,
    spanContext: () => ({ traceId, spanId, traceFlags: SAMPLED }),
    parentSpanContext:
      parentId === undefined ? undefined : { traceId, spanId: parentId, traceFlags: SAMPLED },
    startTime: timeOf(startedAt),
    endTime: timeOf(endedAt),
    duration: timeOf(endedAt - startedAt),
    ended: true,
    status: failed ? STATUS.error : STATUS.unset,
    attributes: Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)),
    links: [],
    events: [],
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

async function exporterFor({ url, headers }: Traces, home: string): Promise<OTLPTraceExporter> {
  const address = new URL(url);
  if (address.pathname === '/') address.pathname = '/v1/traces';
  const values: Record<string, string> = {};
  for (const [name, source] of Object.entries(headers)) {
    values[name] = await valueOf(source, home).catch((error: unknown) => {
      throw new Error(`traces.headers.${name} has no value, as ${(error as Error).message}`);
    });
  }
  return new OTLPTraceExporter({ url: address.href, headers: values });
}

/** The exporter tries again by itself for ten seconds. After a failure, the headers are fetched afresh. */
export function otlpSender(traces: Traces, home: string): (spans: Span[]) => Promise<void> {
  let exporter: OTLPTraceExporter | undefined;
  return async (spans) => {
    const current = (exporter ??= await exporterFor(traces, home));
    const { code, error } = await new Promise<{ code: number; error?: Error & { code?: unknown } }>((done) =>
      current.export(spans.map(exported), done),
    );
    if (code === 0) return;
    exporter = undefined;
    await current.shutdown();
    throw new Error(
      `${new URL(traces.url).origin} did not take them (${error?.message || String(error?.code)}).`,
    );
  };
}
