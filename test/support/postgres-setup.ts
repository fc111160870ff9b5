// One server for a whole run of the tests on PostgreSQL.

import { Postgres } from './postgres.ts';

export default async function setup(): Promise<() => Promise<void>> {
  const server = await Postgres.start();
  process.env.PRAXIS_TEST_SERVER = server.url;
  return () => server.close();
}
