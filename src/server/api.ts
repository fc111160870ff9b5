// The HTTP face of the engine.

import { timingSafeEqual } from 'node:crypto';
import { open } from 'node:fs/promises';
import { Readable } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import type { Engine } from '../engine/engine.ts';
import { logFile } from '../engine/places.ts';
import { challengeRequest, commandRequest } from '../protocol/commands.ts';
import { ERROR_STATUS, PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { artifactPath, type HomeLayout } from '../protocol/home.ts';
import { query } from '../protocol/queries.ts';
import { API_PATH, PROTOCOL, SCHEMA_VERSION } from '../protocol/version.ts';

const MAX_BODY_BYTES = 160 * 1024 * 1024;
const FEATURES = ['work-orders', 'holds', 'handoffs', 'schedules'];

type Call = Context<{ Bindings: HttpBindings }>;

export interface ApiOptions {
  engine: Engine;
  home: HomeLayout;
  operatorToken: string;
  stop(force: boolean): Promise<void>;
  log(message: string, error?: unknown): void;
}

async function read<Message>({ env, req }: Call, schema: z.ZodType<Message>): Promise<Message> {
  if (!(Number(env.incoming.headers['content-length']) <= MAX_BODY_BYTES)) {
    throw new PraxisError(
      'TOO_LARGE',
      `A request needs a Content-Length, of at most ${MAX_BODY_BYTES} bytes.`,
    );
  }
  let parsed: z.ZodSafeParseResult<Message>;
  try {
    parsed = schema.safeParse(await req.json());
  } catch {
    throw new PraxisError('BAD_REQUEST', 'The request is not JSON, or is nested too deeply.');
  }
  if (parsed.success) return parsed.data;
  throw new PraxisError('BAD_REQUEST', z.prettifyError(parsed.error).slice(0, 2000));
}

async function fileResponse(path: string | false, start: number, what: string): Promise<Response> {
  const file = path && (await open(path).catch(() => undefined));
  if (!file) throw new PraxisError('NOT_FOUND', `There is no ${what}.`);
  const body = Readable.toWeb(file.createReadStream({ start })) as ReadableStream;
  return new Response(body, {
    headers: { 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' },
  });
}

export function createApi(options: ApiOptions): Hono<{ Bindings: HttpBindings }> {
  const { engine, home } = options;
  const expected = Buffer.from(`Bearer ${options.operatorToken}`);
  const api = new Hono<{ Bindings: HttpBindings }>().basePath(API_PATH);

  function refusalOf(error: unknown): ErrorBody {
    if (error instanceof PraxisError) return { error: { code: error.code, message: error.message } };
    options.log('A request failed.', error);
    return {
      error: {
        code: 'INTERNAL',
        message: `A fault in Praxis: ${(error as Error).message}. See ${home.coordinatorLog}.`,
      },
    };
  }

  api.onError((error, call) => {
    const body = refusalOf(error);
    return call.json(body, ERROR_STATUS[body.error.code]);
  });

  api.notFound((call) =>
    call.json(refusalOf(new PraxisError('NOT_FOUND', `The API is under ${API_PATH}.`)), 404),
  );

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
    const { command, ...request } = await read(call, commandRequest);
    if (command.type !== 'stop') return call.json(await engine.command({ ...request, command }));
    await options.stop(command.force ?? false);
    return call.json({ message: 'Stopped the coordinator.' });
  });

  api.post('/queries', async (call) => {
    const answer: object = await engine.query(await read(call, query), () => call.req.raw.signal);
    return call.json(answer);
  });

  api.post('/approval-challenges', async (call) => {
    const challenge: object = await engine.challenge((await read(call, challengeRequest)).command);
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
        await stream.writeSSE({ data: JSON.stringify(refusalOf(error)) });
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
