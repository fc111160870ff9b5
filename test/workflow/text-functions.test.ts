import { expect, test } from 'vitest';
import { evaluate } from '../../src/workflow/evaluate.ts';
import type { Json } from '../../src/workflow/vocabulary.ts';

const valueOf = (source: string, item: Json): Json => evaluate({ source, reads: [] }, { item });

test.for<[string, Json, Json]>([
  ['text(item)', true, 'true'],
  ['text(item)', null, ''],
  ['text(item)', { a: [1, 'b'] }, '{"a":[1,"b"]}'],
  ['json(item).n + 1', '{"n": 2}', 3],
  ['json(item)', 'Here:\n```json\n[1]\n```\nDone.', [1]],
  ['json(item).n', { n: 'parsed already' }, 'parsed already'],
  ["item.without('<b>.*?</b>').trim()", 'a<b>x</b>c <b>y</b>', 'ac'],
  ["item.without('x*')", 'axxb', 'ab'],
])('%s of %j', ([source, item, expected]) => {
  expect(valueOf(source, item)).toEqual(expected);
});

test('text that is no JSON is an error, and endless searching is refused', () => {
  expect(() => valueOf('json(item)', 'soon')).toThrow('not JSON');
  expect(() => valueOf("item.without('a(.*z)?')", 'a'.repeat(100_000))).toThrow('operations');
});
