import { once } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { onTestFinished } from 'vitest';

/** On loopback, until the test ends. Gives the port. */
export async function listening(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => (server.close() as Partial<HttpServer>).closeAllConnections?.());
  return (server.address() as AddressInfo).port;
}
