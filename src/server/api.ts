// The HTTP face of the engine: one handler for each route of the protocol.

import { open } from 'node:fs/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Caller, Site } from '../access/caller.ts';
import { logFile } from '../engine/places.ts';
import { challengeRequest, commandRequest } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import { artifactPath } from '../protocol/home.ts';
import { attemptRequest, signInRequest } from '../protocol/identity.ts';
import { query } from '../protocol/queries.ts';
import { ROUTES, type Route } from '../protocol/routes.ts';
import { API_PATH } from '../protocol/version.ts';
import { allowanceOf, isBehind, SIGNING_IN, SMALL_BYTES, unread } from './allowances.ts';
import { checked, readJson } from './body.ts';
import type { Callers } from './callers.ts';
import { sendBytes } from './download.ts';
import { sendEvents } from './event-stream.ts';
import { negotiate } from './negotiation.ts';
import { serveOperations } from './operations.ts';
import { createRouter, read, refusalOf, type Call, type Router, type Served } from './router.ts';
import type { SiteOf } from './sites.ts';

export interface ApiOptions extends Served {
  callers: Callers;
  stop(force: boolean): Promise<void>;
}

type Routes = typeof ROUTES;
type Handlers = {
  [Id in keyof Routes]: (
    call: Call,
    from: Routes[Id] extends { open: true } ? Site : Caller,
  ) => object | Promise<object>;
};

function handlersOf(options: ApiOptions): Handlers {
  const { engine, home, callers } = options;
  const { signIn, verifier, directory } = engine.access;

  async function sendFile(call: Call, caller: Caller, path: string | false, what: string): Promise<Response> {
    const offset = call.req.query('offset') ?? '0';
    if (!/^\d{1,15}$/.test(offset)) throw new PraxisError('BAD_REQUEST', 'An offset is a number of bytes.');
    const signal = callers.hold(call, caller);
    const file = path && (await open(path).catch(() => undefined));
    if (!file) throw new PraxisError('NOT_FOUND', `There is no ${what}.`);
    const { outgoing } = call.env;
    outgoing.writeHead(200, {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'content-security-policy': "default-src 'none'; sandbox",
    });
    void sendBytes(file, Number(offset), outgoing, signal);
    return RESPONSE_ALREADY_SENT;
  }

  return {
    capabilities: ({ req }) =>
      negotiate({
        ...req.query(),
        requires: req
          .queries('requires')
          ?.flatMap((list) => list.split(','))
          .filter(Boolean),
      }),

    openApi: async () => (await import('../protocol/openapi.ts')).openApiDocument(),

    async command(call, caller) {
      const message = await readJson(call.env.incoming, allowanceOf(caller.principal));
      negotiate(message);
      const { command, ...request } = checked(commandRequest, message);
      if (command.type !== 'stop')
        return engine.command(caller, { ...request, command }, () => callers.hold(call, caller));
      await engine.permit(caller, 'stop');
      await options.stop(command.force ?? false);
      return { message: 'Stopped the coordinator.' };
    },

    query: async (call, caller) =>
      engine.query(caller, await read(call, query, allowanceOf(caller.principal, true)), () =>
        callers.hold(call, caller),
      ),

    challenge: async (call, caller) =>
      engine.challenge(caller, (await read(call, challengeRequest, allowanceOf(caller.principal))).command),

    async events(call, caller) {
      const { workOrderId, cursor = '' } = call.req.query();
      const signal = callers.hold(call, caller);
      const stream =
        workOrderId === undefined
          ? { messages: await engine.changes(caller, signal) }
          : await engine.events(caller, workOrderId, call.req.header('last-event-id') || cursor, signal);
      void sendEvents(call.env.outgoing, {
        ...stream,
        signal,
        assertAllowed: () => directory.assertCurrent(caller.principal),
        refusalOf: (error) => refusalOf(options, error),
      });
      return RESPONSE_ALREADY_SENT;
    },

    async artifact(call, caller) {
      const digest = call.req.param('digest')!;
      await engine.permit(caller, 'artifact');
      return sendFile(
        call,
        caller,
        /^[0-9a-f]{64}$/.test(digest) && artifactPath(home, digest),
        `artifact ${digest}`,
      );
    },

    async log(call, caller) {
      const attemptId = call.req.param('attemptId')!;
      await engine.permit(caller, 'logs', attemptId);
      return sendFile(
        call,
        caller,
        /^\w+\.a\d+$/.test(attemptId) && logFile(home, attemptId),
        `log of ${attemptId}`,
      );
    },

    signInMethods: (_, site) => ({ methods: signIn.methods(site) }),

    attempt: async (call, site) => signIn.begin(site, await read(call, attemptRequest, SIGNING_IN)),

    oidcCallback: (call) => call.redirect(verifier.oidc.onward(new URL(call.req.url).searchParams), 303),

    signIn: async (call, site) =>
      engine.signIn(site, (await read(call, signInRequest, SIGNING_IN)).credential),

    verify: async (call, caller) =>
      engine.verify(caller, (await read(call, signInRequest, SIGNING_IN)).credential),

    async link(_, caller) {
      await engine.permit(caller, 'link');
      return signIn.link(caller);
    },
  };
}

/** A large answer stays in memory until its caller has read it. */
function reply(call: Call, answer: object, name: string): Response {
  const { outgoing } = call.env;
  const text = JSON.stringify(answer);
  const { length } = text;
  if (length > SMALL_BYTES && !outgoing.closed) {
    if (isBehind(name))
      throw new PraxisError('THROTTLED', `${name} has large answers that it has not read. Read those first.`);
    unread.add(name, length);
    outgoing.once('close', () => unread.add(name, -length));
  }
  return call.body(text, 200, { 'content-type': 'application/json' });
}

export function createApi(options: ApiOptions, siteOf: SiteOf): Router {
  const api = createRouter(options);
  const handlers = handlersOf(options);
  for (const [id, { method, path, open }] of Object.entries<Route>(ROUTES)) {
    const handle = handlers[id as keyof Routes] as (
      call: Call,
      from: Site | Caller,
    ) => object | Promise<object>;
    api.on(method, API_PATH + path.replaceAll(/\{(\w+)\}/g, ':$1'), async (call) => {
      const site = siteOf(call.env.incoming.headers);
      const caller = open ? undefined : options.callers.of(call, site);
      const answer = await handle(call, caller ?? site);
      return answer instanceof Response ? answer : reply(call, answer, caller?.principal.name ?? '');
    });
  }
  serveOperations(api, options, siteOf);
  return api;
}
