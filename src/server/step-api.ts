// The socket that agents' sandboxes can reach. It knows only step tokens, and has no route that decides anything.

import { z } from 'zod';
import type { StepRequest } from '../protocol/step-api.ts';
import { API_PATH } from '../protocol/version.ts';
import { STEPS } from './allowances.ts';
import { bearerOf, createRouter, read, type Router, type Served } from './router.ts';

const MAX_NAME_LENGTH = 100;

const stepRequest: z.ZodType<StepRequest> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('budget') }),
  z.strictObject({
    type: z.literal('propose'),
    steps: z.record(z.string(), z.json()),
    reason: z.string().min(1).max(4096),
  }),
  z.strictObject({ type: z.literal('ask'), question: z.string().min(1).max(16_384) }),
  z.strictObject({
    type: z.literal('unknownTool'),
    name: z.string().transform((name) => name.slice(0, MAX_NAME_LENGTH)),
  }),
]);

const typed = z.object({ type: z.string().max(MAX_NAME_LENGTH) });
const operatorRequest = z.union([z.object({ command: typed }).transform(({ command }) => command), typed]);

export function createStepApi(served: Served): Router {
  const { engine } = served;
  const api = createRouter(served);

  api.post(`${API_PATH}/step`, async (call) =>
    call.json(await engine.step(bearerOf(call), await read(call, stepRequest, STEPS))),
  );

  api.all('*', async (call) => {
    const asked = await read(call, operatorRequest, STEPS).catch(() => undefined);
    const what = `"${asked?.type ?? call.req.path.slice(0, MAX_NAME_LENGTH)}"`;
    return call.json(await engine.step(bearerOf(call), { type: 'other', what }));
  });

  return api;
}
