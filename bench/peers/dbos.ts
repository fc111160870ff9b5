// DBOS on PostgreSQL. It runs steps in the calling process.

import { DBOS } from '@dbos-inc/dbos-sdk';
import { countRight, upTo, type Contender } from '../contender.ts';
import { startPostgres } from '../postgres.ts';
import { next } from '../steps.ts';

const step = (input: number): Promise<number> => DBOS.runStep(async () => next(input), { name: 'next' });

export async function start(): Promise<Contender> {
  const postgres = await startPostgres();
  const chain = DBOS.registerWorkflow(
    async (length: number) => {
      let value = 0;
      for (let at = 0; at < length; at++) value = await step(value);
      return value;
    },
    { name: 'chain' },
  );
  const wide = DBOS.registerWorkflow(
    async (width: number) => countRight(await Promise.all(upTo(width).map(step))),
    { name: 'wide' },
  );
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: postgres.url,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  // A workflow takes its `this` for an instance of its own.
  return {
    chain: (length) => chain(length),
    wide: (width) => wide(width),
    pids: async () => postgres.pids(),
    stop: () => DBOS.shutdown().then(() => postgres.stop()),
  };
}
