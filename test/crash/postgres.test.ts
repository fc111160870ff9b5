// PostgreSQL goes away, at the worst moments.

import { readFileSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { findCoordinator } from '../../src/client/coordinator.ts';
import { postgres } from '../store/place.ts';
import { DATABASE_PASSWORD, sql } from '../support/postgres.ts';
import { firstWith, TcpProxy, type Mishap } from '../support/tcp-proxy.ts';
import { eventually, holdsOf, refusal, World } from '../support/world.ts';
import { commandOnce, startRequest } from './support/rigged.ts';
import { line, TWO_STEPS } from './support/workflows.ts';

async function behindProxy(context: TestContext, separate = false) {
  const direct = await (await postgres(context)).database();
  const proxy = await TcpProxy.before(direct);
  return { direct, proxy, world: await World.create({ database: proxy.url, separate }) };
}

test.for(['cleanly', 'crash'] as const)(
  'while the server is down (%s) nothing is dispatched or acknowledged; once it is back, work goes on with the result',
  async (how, context) => {
    const server = await postgres(context);
    const world = await World.create({ database: await server.database(), separate: true });
    const work = await world.start(TWO_STEPS);
    const pid = await world.praxis.coordinatorPid();
    const request = await startRequest(world, { steps: { late: { run: 'echo late >> other' } } });
    await eventually(() => expect(world.ledger()).toEqual(['first']));
    const { url } = (await findCoordinator(world.praxis.home))!;
    const readiness = async (): Promise<number> => (await fetch(`${url}/readyz`)).status;
    await server.stop(how);
    try {
      world.write('go', '');
      const away = refusal('UNAVAILABLE', 'ECONNREFUSED');
      await expect(commandOnce(world, request)).rejects.toMatchObject(away);
      await expect(work.status()).rejects.toMatchObject(away);
      expect([world.ledger(), world.ledger('other'), await readiness()]).toEqual([['first'], [], 503]);
    } finally {
      await server.resume();
    }
    await eventually(() => expect(world.ledger()).toEqual(['first', 'second receipt-17']));
    const answer = await eventually(() => commandOnce(world, request));
    expect((await world.praxis.work(answer!.workOrderId!).wait()).disposition).toBe('COMPLETED');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect([world.ledger('other'), await world.praxis.coordinatorPid()]).toEqual([['late'], pid]);
    await eventually(async () => expect(await readiness()).toBe(200));
    const log = readFileSync(world.praxis.home.coordinatorLog, 'utf8');
    expect(log).toContain('ECONNREFUSED');
    expect(log).not.toContain(DATABASE_PASSWORD);
  },
);

describe.for<Mishap>(['cut before', 'cut after', 'cut after, unknown to the server'])(
  '%s COMMIT',
  (mishap) => {
    test('at the first try of every commit, each step runs once and is paid once', async (context) => {
      const { world, proxy } = await behindProxy(context);
      const tried = new Set<string>();
      proxy.plan(mishap, (sent) => {
        const entry = /"entries":\[.{0,200}/.exec(sent.toString('latin1'))?.[0];
        return entry !== undefined && tried.size < tried.add(entry).size;
      });
      const paid = { ...line('paid'), maxCost: '$0.10' };
      const { work, status } = await world.run({ steps: { passes: { loop: { max: 3 }, steps: { paid } } } });
      expect(status).toMatchObject({ disposition: 'COMPLETED', usage: { cost: { spent: '300000' } } });
      expect(proxy.struck).toBeGreaterThan(3);
      expect(await world.history(work, 'attempt.ended')).toHaveLength(3);
      expect(world.ledger()).toHaveLength(3);
      expect((await world.praxis.query({ type: 'list', filter: 'all' })).workOrders).toHaveLength(1);
    });
  },
);

test('a start whose commit landed unheard is not dispatched, and after a kill it is held, not repeated', async (context) => {
  const { world, proxy, direct } = await behindProxy(context, true);
  const request = await startRequest(world, { steps: { send: line('sent') } });
  await world.praxis.capabilities();
  const first = firstWith('attempt.');
  proxy.plan('cut after', (sent) => first(sent) && (proxy.refusing = true));
  await expect(commandOnce(world, request)).rejects.toMatchObject(refusal('UNAVAILABLE'));
  expect([await sql(direct, 'SELECT seq::int FROM journal'), world.ledger()]).toEqual([[{ seq: 1 }], []]);
  await world.kill();
  proxy.refusing = false;
  const { workOrderId } = await world.praxis.command(request.command, { requestId: request.requestId });
  expect(holdsOf(await world.praxis.work(workOrderId!).wait())).toEqual(['UNKNOWN_EFFECT send']);
  expect(world.ledger()).toEqual([]);
});

test('every read of a recovery may lose its connection once, and the work still ends with its results', async (context) => {
  const { world, proxy } = await behindProxy(context);
  const { work } = await world.run({
    steps: {
      make: { run: 'echo make >> ledger; echo made' },
      hear: { needs: 'make', wait: { signal: 'go' } },
      nap: { needs: 'hear', wait: { for: '1h' } },
      use: { needs: ['make', 'nap'], run: 'echo "$M" >> ledger', env: { M: '${{ steps.make.output }}' } },
    },
  });
  await work.signal('go');
  await world.restart();
  const tried = new Set<string>();
  proxy.plan('cut before', (sent) => {
    const reads = sent
      .toString('latin1')
      .match(/SELECT [^\0]* FROM (roots|journal|results|snapshots|documents) [^\0]*/g);
    return reads?.some((read) => tried.size < tried.add(read).size) ?? false;
  });
  // Statements are prepared afresh in each session, and only then does their text pass by.
  proxy.cut();
  world.moveClock(2 * 3_600_000);
  await eventually(() => expect(world.ledger()).toEqual(['make', 'made']));
  proxy.plan('cut before', () => false);
  for (const table of ['roots', 'journal', 'results', 'snapshots', 'documents'])
    expect([...tried].join()).toContain(`FROM ${table}`);
  expect((await eventually(() => work.wait())).disposition).toBe('COMPLETED');
});

test('a coordinator whose database was taken over while it was cut off ends, and dispatches nothing', async (context) => {
  const { world, proxy, direct } = await behindProxy(context, true);
  await world.start(TWO_STEPS);
  await eventually(() => expect(world.ledger()).toEqual(['first']));
  proxy.refusing = true;
  proxy.cut();
  await sql(direct, 'UPDATE coordinator SET epoch = epoch + 1');
  const before = await sql(direct, 'SELECT * FROM journal');
  world.write('go', '');
  proxy.refusing = false;
  await eventually(async () => expect(await world.praxis.coordinatorPid()).toBeUndefined());
  expect(readFileSync(world.praxis.home.coordinatorLog, 'utf8')).toContain(
    'Another coordinator has taken over',
  );
  expect([await sql(direct, 'SELECT * FROM journal'), world.ledger()]).toEqual([before, ['first']]);
});

test('a coordinator can be stopped while its database is away', async (context) => {
  const { world, proxy } = await behindProxy(context, true);
  const { work } = await world.run({ steps: { hear: { wait: { signal: 'go' } } } });
  proxy.refusing = true;
  proxy.cut();
  await expect(work.signal('go')).rejects.toMatchObject(refusal('UNAVAILABLE'));
  await world.praxis.stop();
  expect(await world.praxis.coordinatorPid()).toBeUndefined();
  proxy.refusing = false;
  await work.signal('go');
  expect((await work.wait()).disposition).toBe('COMPLETED');
});
