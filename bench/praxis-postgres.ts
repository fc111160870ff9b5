// Praxis with its store in the same PostgreSQL that DBOS gets.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Contender } from './contender.ts';
import { startPostgres } from './postgres.ts';
import { start as startPraxis } from './praxis.ts';

export async function start(home: string): Promise<Contender> {
  const postgres = await startPostgres();
  writeFileSync(join(home, 'config.yaml'), `database: ${postgres.url}`);
  const praxis = await startPraxis(home);
  return {
    ...praxis,
    pids: async () => postgres.pids(),
    stop: () => praxis.stop().then(() => postgres.stop()),
  };
}
