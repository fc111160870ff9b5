// Runs inside a sandbox, beside the step, and carries ports of its loopback to Unix sockets that lead out.

import { once } from 'node:events';
import { closeSync, openSync, writeSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { splice } from './splice.ts';

export interface Forward {
  address: string;
  port: number;
  socket: string;
}

// A step that runs `pkill node`, or that is ending gracefully, keeps its network.
process.title = 'praxis-network';
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

for (const { address, port, socket } of JSON.parse(process.argv[2] ?? '[]') as Forward[]) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) =>
    splice(near, connect({ path: socket, allowHalfOpen: true })),
  );
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    // A machine need not have IPv6.
    if (address !== '::1') throw error;
  });
}

// The step starts once this output has closed.
writeSync(1, 'ready');
closeSync(1);
openSync('/dev/null', 'w');
