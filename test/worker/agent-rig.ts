// A real agent program in the real executor, with a fresh home, a dummy key and a scripted model.

import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Job, Prices, Task } from '../../src/protocol/executor.ts';
import type { StepRequest } from '../../src/protocol/step-api.ts';
import { DUMMY_KEY, type RealProgram } from '../support/agent-programs.ts';
import { startModelServer, type ModelScript, type ModelServer } from '../support/model-server.ts';
import { agentsBin } from '../support/needs.ts';
import { Bench, type Started, type TaskOptions } from './harness.ts';

export type AgentJob = Partial<Extract<Job, { kind: 'agent' }>>;

export const STEP_TOKEN = 'token-of-this-attempt';
/** For programs that take seconds to start, on a busy machine. */
export const SLOWLY = { timeout: 80_000, interval: 20 };

export interface Rig {
  bench: Bench;
  server: ModelServer;
  /** Sends every request to the scripted server, whatever host it is meant for. */
  routing: Record<string, string>;
  start: (job?: AgentJob, options?: TaskOptions) => Started;
}

export async function agentRig(
  { program, model, keyVariable, urlVariable }: RealProgram,
  script: ModelScript,
  { confined = true, prices }: { confined?: boolean; prices?: Prices } = {},
): Promise<Rig> {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const bench = new Bench({ confined }, prices);
  bench.place.env.PATH = `${agentsBin}:${dirname(process.execPath)}:/usr/bin:/bin`;
  const routing = { [urlVariable]: server.url, HTTPS_PROXY: server.url, NO_PROXY: '127.0.0.1' };
  const start = (job: AgentJob = {}, options: TaskOptions = {}): Started =>
    bench.start(
      { kind: 'agent', program, prompt: ['Do it.'], model, ...job },
      { credentials: { ...routing, [keyVariable]: DUMMY_KEY }, ...options },
    );
  return { bench, server, routing, start };
}

export function costs({ reports }: Started): number[] {
  return reports.flatMap((report) => (report.type === 'metered' ? Number(report.usage.cost) : []));
}

/** Stands in for the engine's socket, in a folder that the sandbox hides. */
export async function stepSocket(
  bench: Bench,
): Promise<{ engine: NonNullable<Task['engine']>; requests: StepRequest[] }> {
  const requests: StepRequest[] = [];
  const answers = {
    budget: { spent: { cost: '250000', tokens: '7' }, remaining: { cost: '1750000' } },
    ask: { message: 'Asked.' },
    unknownTool: undefined,
  };
  const server = createServer((incoming, response) => {
    void json(incoming).then((body) => {
      const request = body as StepRequest;
      const isAllowed = incoming.headers.authorization === `Bearer ${STEP_TOKEN}`;
      if (isAllowed) requests.push(request);
      const answer = isAllowed ? answers[request.type] : undefined;
      response
        .writeHead(answer ? 200 : 403)
        .end(JSON.stringify(answer ?? { error: { message: 'Refused.' } }));
    });
  });
  const socket = join(bench.home.root, 'steps', 'socket');
  mkdirSync(dirname(socket));
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  return { engine: { socket, token: STEP_TOKEN }, requests };
}
