// Stands between the coordinator and its database on loopback, to do what networks do.

import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** PostgreSQL's ReadyForQuery outside a transaction: the statement has been committed. */
const COMMITTED = Buffer.from('Z\0\0\0\x05I', 'latin1');

export type Mishap =
  /** The server never gets it. */
  | 'cut before'
  /** The server commits it, and both sides then see the connection close. */
  | 'cut after'
  /** As that, but the server is not told, and its session keeps the lock. */
  | 'cut after, unknown to the server'
  /** The server commits it, and nothing more is heard. */
  | 'silence after';

export class TcpProxy {
  /** The database's URL, by way of the proxy. */
  url = '';
  /** While this is set, new connections are closed at once. */
  refusing = false;
  /** How often the mishap has happened. */
  struck = 0;
  #planned: { mishap: Mishap; when: (sent: Buffer) => boolean } | undefined;
  readonly #sockets = new Set<Socket>();

  static async before(database: string): Promise<TcpProxy> {
    const proxy = new TcpProxy();
    const url = new URL(database);
    const port = Number(url.port);
    const server = createServer((client) => proxy.#relay(client, port));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url.port = String((server.address() as AddressInfo).port);
    proxy.url = url.href;
    onTestFinished(() => {
      proxy.cut();
      server.close();
    });
    return proxy;
  }

  plan(mishap: Mishap, when: (sent: Buffer) => boolean): void {
    this.#planned = { mishap, when };
  }

  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #relay(client: Socket, port: number): void {
    if (this.refusing) return void client.destroy();
    const server = connect(port, '127.0.0.1');
    let mishap: Mishap | undefined;
    let answer = Buffer.alloc(0);
    for (const socket of [client, server]) {
      this.#sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
    }
    server.on('close', () => client.end());
    client.on('close', () => (mishap?.match(/unknown|silence/) ? undefined : server.destroy()));
    client.on('data', (sent: Buffer) => {
      if (mishap) return;
      if (this.#planned?.when(sent)) {
        mishap = this.#planned.mishap;
        this.struck++;
      }
      if (mishap === 'cut before') client.destroy();
      else server.write(sent);
    });
    server.on('data', (received: Buffer) => {
      if (!mishap) return void client.write(received);
      answer = Buffer.concat([answer, received]);
      // The answers to earlier reads may come first. A batch's has this column, and an opening's this tag.
      const commit = Math.max(answer.indexOf('commits\0'), answer.indexOf('COMMIT\0'));
      if (mishap !== 'silence after' && commit >= 0 && answer.includes(COMMITTED, commit)) client.destroy();
    });
  }
}

/** True the first time that this text is sent. */
export function firstWith(text: string): (sent: Buffer) => boolean {
  let seen = false;
  return (sent) => !seen && (seen = sent.includes(text));
}
