// A PostgreSQL server of its own, on loopback, with its default durability and its quickest collation.

import { Postgres } from '../test/support/postgres.ts';
import { childrenOf } from './processes.ts';

export async function startPostgres(): Promise<{ url: string; pids(): number[]; stop(): Promise<void> }> {
  const server = await Postgres.start('bytes');
  return { url: server.url, pids: () => [server.pid, ...childrenOf(server.pid)], stop: () => server.close() };
}
