// What the operator's API and the steps' have in common: reading messages, and refusing with a code.

import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import { z } from 'zod';
import type { Engine } from '../engine/engine.ts';
import { ERROR_STATUS, PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { API_PATH } from '../protocol/version.ts';

export type Router = Hono<{ Bindings: HttpBindings }>;
export type Call = Context<{ Bindings: HttpBindings }>;

export interface Served {
  engine: Engine;
  home: HomeLayout;
  log(message: string, error?: unknown): void;
}

export function refusalOf(served: Served, error: unknown): ErrorBody {
  if (error instanceof PraxisError) return { error: { code: error.code, message: error.message } };
  served.log('A request failed.', error);
  const message = `A fault in Praxis: ${(error as Error).message}. See ${served.home.coordinatorLog}.`;
  return { error: { code: 'INTERNAL', message } };
}

export function createRouter(served: Served): Router {
  const router = new Hono<{ Bindings: HttpBindings }>().basePath(API_PATH);
  const refuse = (error: unknown, call: Call): Response => {
    const body = refusalOf(served, error);
    return call.json(body, ERROR_STATUS[body.error.code]);
  };
  router.onError(refuse);
  router.notFound((call) =>
    refuse(new PraxisError('NOT_FOUND', `There is no such address. The API is under ${API_PATH}.`), call),
  );
  return router;
}

export async function read<Message>(
  { env, req }: Call,
  schema: z.ZodType<Message>,
  maxBytes: number,
): Promise<Message> {
  if (!(Number(env.incoming.headers['content-length']) <= maxBytes)) {
    throw new PraxisError('TOO_LARGE', `A request needs a Content-Length, of at most ${maxBytes} bytes.`);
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
