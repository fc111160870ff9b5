import { get, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../../src/host/host.ts';
import { lockStore } from '../support/stores.ts';
import { eventually, untilFile, World } from '../support/world.ts';
import { addressOf } from './telemetry-rig.ts';

function ask(world: World, path: string, options: RequestOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    get(addressOf(world).url + path, { agent: false, ...options }, (response) =>
      resolve(text(response).then((body) => `${response.statusCode} ${body.trim()}`)),
    ).on('error', reject);
  });
}

test('the probes answer without a token, under any host name, and on the socket', async () => {
  const world = await World.create();
  for (const options of [{}, { headers: { host: 'pod.example' } }, { socketPath: addressOf(world).socket }]) {
    expect(await ask(world, '/healthz', options)).toBe('200 alive');
    expect(await ask(world, '/readyz', options)).toBe('200 ready');
  }
});

test('an idle coordinator is alive but not ready while its store is locked, and recovers by itself', async () => {
  const world = await World.create();
  const unlock = await lockStore(world.home);
  expect(await ask(world, '/readyz')).toBe('503 the store takes no commits');
  expect(await ask(world, '/healthz')).toBe('200 alive');
  await unlock();
  await eventually(async () => expect(await ask(world, '/readyz')).toBe('200 ready'));
});

test('a store that hangs is not ready, and many probes cost it one commit', async () => {
  const world = await World.create({ separate: true });
  const thaw = Promise.withResolvers<void>();
  let commits = 0;
  const host = await startHost(world.home, {
    store(opened) {
      const commit = opened.commit.bind(opened);
      opened.commit = (batch) => (commits++, thaw.promise.then(() => commit(batch)));
      return opened;
    },
  });
  onTestFinished(() => host.stop(true));
  const answers = await Promise.all(Array.from({ length: 20 }, () => ask(world, '/readyz')));
  expect(new Set(answers)).toEqual(new Set(['503 the store takes no commits']));
  thaw.resolve();
  await eventually(async () => expect(await ask(world, '/readyz')).toBe('200 ready'));
  expect(commits).toBeLessThanOrEqual(2);
});

test('a coordinator that waits for a step to finish before it stops is not ready', async () => {
  const world = await World.create();
  const work = await world.start({ steps: { publish: { run: untilFile('go') } } });
  await world.reaches(work, 'publish', 'running');
  const stopped = world.praxis.stop();
  await eventually(async () => expect(await ask(world, '/readyz')).toBe('503 stopping'));
  expect(await ask(world, '/healthz')).toBe('200 alive');
  world.write('go', '');
  expect(await stopped).toBe(true);
});
