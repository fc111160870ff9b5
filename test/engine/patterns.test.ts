import { expect, test } from 'vitest';
import { refusal, stepOf, World } from '../support/world.ts';

const NEAR_MISS = `${'a'.repeat(200)}!`;

test.each([
  [{ pattern: '^(a+)+$' }, NEAR_MISS, 'aaa'],
  [{ format: 'url' }, `http://${NEAR_MISS} `, 'http://example.com'],
])('the schema %j freezes neither the coordinator nor the runner', async (schema, miss, fitting) => {
  const world = await World.create({ separate: true, files: { miss: JSON.stringify(miss) } });
  const { work, status } = await world.run({
    steps: {
      print: { run: 'cat miss', schema, onFailure: 'continue' },
      hear: { wait: { signal: 'go' }, schema },
    },
  });
  expect(stepOf(status, 'print').error).toMatchObject({ kind: 'schema' });
  await expect(work.signal('go', miss)).rejects.toMatchObject(refusal('INVALID_INPUT', 'does not match'));
  await work.signal('go', fitting);
  expect(stepOf(await work.wait(), 'hear').output).toBe(fitting);
});
