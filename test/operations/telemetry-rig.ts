// A stand-in collector on loopback, and plain requests to a coordinator.

import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { addressIn } from '../support/files.ts';
import { listening } from '../support/listening.ts';
import { eventually, type World } from '../support/world.ts';

type Attributes = { key: string; value: object }[];

interface WireSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  status: { code: number };
  attributes: Attributes;
}

export type Received = Omit<WireSpan, 'attributes'> & { attributes: Record<string, unknown> };

export class Collector {
  readonly requests: { request: IncomingMessage; body: string }[] = [];
  answer: number | 'never' = 200;
  url = '';

  static async start(): Promise<Collector> {
    const collector = new Collector();
    const server = createServer((request, response) => {
      void text(request).then(
        (body) => {
          collector.requests.push({ request, body });
          if (collector.answer !== 'never') response.writeHead(collector.answer).end('{}');
        },
        () => {},
      );
    });
    const port = await listening(server);
    collector.url = `http://127.0.0.1:${port}`;
    return collector;
  }

  get config(): string {
    return `traces:\n  url: ${this.url}\n`;
  }

  get spans(): Received[] {
    return this.requests
      .flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans as WireSpan[])
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(
          span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]),
        ),
      }));
  }

  has(name: string): Promise<Received> {
    return eventually(() => {
      expect(this.spans.map((span) => span.name)).toContain(name);
      return this.spans.find((span) => span.name === name)!;
    });
  }

  /** Every span as a line, below its parent. One whose parent never came is at the top. */
  outline(): string {
    const { spans } = this;
    const ids = new Set(spans.map(({ traceId, spanId }) => traceId + spanId));
    expect(ids.size).toBe(spans.length);
    const linesOf = (span: Received): string[] => [
      `${span.name}: ${String(span.attributes['praxis.status'])}${span.status.code === 2 ? '!' : ''}`,
      ...spans
        .filter(({ traceId, parentSpanId }) => traceId === span.traceId && parentSpanId === span.spanId)
        .flatMap(linesOf)
        .map((line) => `  ${line}`),
    ];
    return spans
      .filter(({ traceId, parentSpanId }) => !ids.has(traceId + parentSpanId))
      .flatMap(linesOf)
      .join('\n');
  }
}

export const addressOf = ({ home }: World) => addressIn(home);

export function scrape(world: World, token = readFileSync(world.praxis.home.operatorToken, 'utf8')) {
  return fetch(`${addressOf(world).url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
}

/** By series, such as `praxis_holds{reason="LIMIT"}`. */
export async function metricsOf(world: World): Promise<Record<string, number>> {
  const lines = (await (await scrape(world)).text()).matchAll(/^(\w\S*) (\S+)$/gm);
  return Object.fromEntries(lines.map(([, series, figure]) => [series, Number(figure)]));
}
