// Restate: its server, and a service in this process that it calls over HTTP/2.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import * as restate from '@restatedev/restate-sdk';
import { countRight, upTo, type Contender } from '../contender.ts';
import { next } from '../steps.ts';
import { untilReady } from '../support.ts';
import { freePort } from '../../test/support/ports.ts';

const SERVER = fileURLToPath(
  import.meta.resolve(`@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`),
);
const agent = new Agent({ keepAlive: true });

const service = restate.service({
  name: 'bench',
  handlers: {
    async chain(context: restate.Context, length: number): Promise<number> {
      let value = 0;
      for (const at of upTo(length)) value = await context.run(`s${at}`, () => next(value));
      return value;
    },
    async wide(context: restate.Context, width: number): Promise<number> {
      return countRight(
        await restate.RestatePromise.all(upTo(width).map((at) => context.run(`s${at}`, () => next(at)))),
      );
    },
  },
});

async function post(port: number, path: string, body: unknown): Promise<unknown> {
  const sent = request({
    agent,
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
  });
  const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
  const answer = await text(response);
  assert.ok(response.statusCode! < 300, answer);
  return JSON.parse(answer);
}

export async function start(folder: string): Promise<Contender> {
  const [admin, ingress, fabric] = [await freePort(), await freePort(), await freePort()];
  const flags = `--no-logo --listen-mode tcp --bind-ip 127.0.0.1 --advertised-host 127.0.0.1 --bind-port ${fabric}`;
  const server = spawn(SERVER, [...flags.split(' '), '--base-dir', folder], {
    stdio: 'ignore',
    env: {
      RESTATE_DISABLE_TELEMETRY: 'true',
      RESTATE_ADMIN__BIND_PORT: String(admin),
      RESTATE_INGRESS__BIND_PORT: String(ingress),
    },
  });
  const endpoint = createServer(restate.createEndpointHandler({ services: [service], logger: () => {} }));
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  await untilReady(() =>
    post(admin, '/deployments', { uri: `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}` }),
  );
  await untilReady(() => post(ingress, '/bench/chain', 0));
  return {
    chain: (length) => post(ingress, '/bench/chain', length),
    wide: (width) => post(ingress, '/bench/wide', width),
    pids: async () => [server.pid!],
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
    },
  };
}
