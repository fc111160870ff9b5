// The HTTP face of the engine.

import { timingSafeEqual } from 'node:crypto';
import { open } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { streamSSE } from 'hono/streaming';
import { logFile } from '../engine/places.ts';
import { challengeRequest, commandRequest } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import { artifactPath } from '../protocol/home.ts';
import { query } from '../protocol/queries.ts';
import { PROTOCOL, SCHEMA_VERSION } from '../protocol/version.ts';
import { createRouter, read, refusalOf, type Router, type Served } from './router.ts';

const MAX_BODY_BYTES = 160 * 1024 * 1024;
const FEATURES = ['work-orders', 'holds', 'handoffs', 'schedules'];

export interface ApiOptions extends Served {
  operatorToken: string;
  stop(force: boolean): Promise<void>;
}

async function fileResponse(path: string | false, start: number, what: string): Promise<Response> {
  const file = path && (await open(path).catch(() => undefined));
  if (!file) throw new PraxisError('NOT_FOUND', `There is no ${what}.`);
  const body = Readable.toWeb(file.createReadStream({ start })) as ReadableStream;
  return new Response(body, {
    headers: { 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' },
  });
}

export function createApi(options: ApiOptions): Router {
  const { engine, home } = options;
  const expected = Buffer.from(`Bearer ${options.operatorToken}`);
  const api = createRouter(options);

  api.use((call, next) => {
    const given = Buffer.from(call.env.incoming.headers.authorization ?? '');
    if (given.length === expected.length && timingSafeEqual(given, expected)) return next();
    throw new PraxisError(
      'UNAUTHENTICATED',
      'Send the operator token from the Praxis home as a bearer token.',
    );
  });

  api.get('/capabilities', (call) =>
    call.json({ protocol: PROTOCOL, schemaVersion: SCHEMA_VERSION, features: FEATURES }),
  );

  api.post('/commands', async (call) => {
    const { command, ...request } = await read(call, commandRequest, MAX_BODY_BYTES);
    if (command.type !== 'stop') return call.json(await engine.command({ ...request, command }));
    await options.stop(command.force ?? false);
    return call.json({ message: 'Stopped the coordinator.' });
  });

  api.post('/queries', async (call) => {
    const answer: object = await engine.query(
      await read(call, query, MAX_BODY_BYTES),
      () => call.req.raw.signal,
    );
    return call.json(answer);
  });

  api.post('/approval-challenges', async (call) => {
    const challenge: object = await engine.challenge(
      (await read(call, challengeRequest, MAX_BODY_BYTES)).command,
    );
    return call.json(challenge);
  });

  api.get('/events', async (call) => {
    const { workOrderId = '', cursor: from = '' } = call.req.query();
    const gone = new AbortController();
    const { cursor, messages } = await engine.events(workOrderId, from, gone.signal);
    return streamSSE(call, async (stream) => {
      stream.onAbort(() => gone.abort());
      await stream.write(`id: ${cursor}\n\n`);
      try {
        for await (const message of messages) {
          await stream.writeSSE({
            data: JSON.stringify(message),
            id: 'entry' in message ? message.entry.cursor : undefined,
          });
        }
      } catch (error) {
        await stream.writeSSE({ data: JSON.stringify(refusalOf(options, error)) });
      }
    });
  });

  api.get('/artifacts/:digest', (call) => {
    const digest = call.req.param('digest');
    return fileResponse(/^[0-9a-f]{64}$/.test(digest) && artifactPath(home, digest), 0, `artifact ${digest}`);
  });

  api.get('/logs/:attemptId', (call) => {
    const attemptId = call.req.param('attemptId');
    const offset = Math.max(0, Math.trunc(Number(call.req.query('offset'))) || 0);
    return fileResponse(
      /^\w+\.a\d+$/.test(attemptId) && logFile(home, attemptId),
      offset,
      `log of ${attemptId}`,
    );
  });

  return api;
}
