// What the callers' API and the steps' have in common: reading messages, and refusing with a code.

import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import type { z } from 'zod';
import type { Engine } from '../engine/engine.ts';
import { ERRORS, PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { API_PATH } from '../protocol/version.ts';
import type { Allowance } from './allowances.ts';
import { checked, readJson } from './body.ts';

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
  const router = new Hono<{ Bindings: HttpBindings }>();
  const refuse = (error: unknown, call: Call): Response => {
    const body = refusalOf(served, error);
    return call.json(body, ERRORS[body.error.code].status);
  };
  router.onError(refuse);
  router.notFound((call) =>
    refuse(new PraxisError('NOT_FOUND', `There is no such address. The API is under ${API_PATH}.`), call),
  );
  return router;
}

export async function read<Message>(
  { env }: Call,
  schema: z.ZodType<Message>,
  allowance: Allowance,
): Promise<Message> {
  return checked(schema, await readJson(env.incoming, allowance));
}

export function bearerOf({ env }: Call): string {
  return /^Bearer (.*)$/i.exec(env.incoming.headers.authorization ?? '')?.[1] ?? '';
}
