// The MCP server of a running agent, spoken to as a program would.

import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import type { StepRequest } from '../../src/protocol/step-api.ts';
import { needs } from '../support/needs.ts';
import { STEP_TOKEN, stepSocket } from './agent-rig.ts';
import { Bench, write } from './harness.ts';

const MAIN = join(import.meta.dirname, '..', '..', 'dist', 'worker', 'step-tools', 'main.js');

interface Served {
  artifacts: string;
  requests: StepRequest[];
  call: (name: string, input?: object) => Promise<unknown>;
}

async function serve(): Promise<Served> {
  const bench = new Bench();
  const { engine, requests } = await stepSocket(bench);
  const artifacts = join(bench.root, 'artifacts');
  write(artifacts, { '.keep': '' });
  const env = { PRAXIS_SOCKET: engine.socket, PRAXIS_TOKEN: engine.token, PRAXIS_ARTIFACTS: artifacts };
  const server = spawn(process.execPath, [MAIN, bench.project], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const request = async (method: string, params: object): Promise<unknown> => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    return (JSON.parse((await lines.next()).value as string) as { result: unknown }).result;
  };
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  return { artifacts, requests, call: (name, input) => request('tools/call', { name, arguments: input }) };
}

function refusal(text: string): object {
  return { isError: true, content: [{ text: expect.stringContaining(text) }] };
}

test('a tool that does not exist is reported to the engine, and refused', async () => {
  const { call, requests } = await serve();
  for (const name of ['approve', 'constructor']) expect(await call(name)).toMatchObject(refusal('Refused.'));
  expect(requests).toEqual(['approve', 'constructor'].map((name) => ({ type: 'unknownTool', name })));
});

test('an artifact needs a name among the artifacts, and one source in the workspace', async () => {
  const { call, artifacts } = await serve();
  const attach = (input: object): Promise<unknown> => call('attach_artifact', input);
  expect(await attach({ name: '../out', content: 'x' })).toMatchObject(refusal('within the artifacts'));
  expect(await attach({ name: 'a', path: '../artifacts/.keep' })).toMatchObject(
    refusal('within the workspace'),
  );
  expect(await attach({ name: 'a', path: 'missing' })).toMatchObject(refusal('no such file'));
  expect(await attach({ name: 'a' })).toMatchObject(refusal('either'));
  expect(await attach({ content: 'x' })).toMatchObject(refusal('name'));
  expect(readdirSync(artifacts)).toEqual(['.keep']);
});

test('a confined command agent reaches the socket, gets its answers, and has its token masked', async (context) => {
  needs(context, 'bubblewrap');
  const bench = new Bench({ confined: true });
  const { engine, requests } = await stepSocket(bench);
  const program = `
    const { PRAXIS_SOCKET: socketPath, PRAXIS_TOKEN: token } = process.env;
    const { answers } = JSON.parse(fs.readFileSync(0, 'utf8'));
    const options = { socketPath, method: 'POST', headers: { authorization: 'Bearer ' + token } };
    const finish = (reply) => reply.resume() && console.log(JSON.stringify({ type: 'result', output: { token, answers } }));
    http.request(options, finish).end('{"type":"budget"}');`;
  const answers = [{ question: 'Which?', answer: 'Blue' }];
  const result = await bench.run(
    { kind: 'agent', program: { type: 'command', argv: ['node', '-e', program] }, prompt: [], answers },
    { engine },
  );
  expect([result.output, requests]).toEqual([{ token: '***', answers }, [{ type: 'budget' }]]);
  expect(JSON.stringify(result)).not.toContain(STEP_TOKEN);
});
