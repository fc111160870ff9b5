import { expect, test } from 'vitest';
import { parseInputText, resolveInputs } from '../../src/workflow/inputs.ts';
import { schemaProblem } from '../../src/workflow/json-schema.ts';
import type { Json } from '../../src/workflow/vocabulary.ts';
import { refusalOf, RUN } from './support.ts';

const schemas = {
  issue: { type: 'string' },
  tries: { type: ['integer', 'null'], default: 3 },
  note: { default: null },
};

test('defaults fill in what is not given, and null counts as given', () => {
  expect(resolveInputs(schemas, { issue: '' })).toEqual({ inputs: { issue: '', tries: 3, note: null } });
  expect(resolveInputs(schemas, { issue: 'a', tries: null })).toHaveProperty('inputs.tries', null);
});

test('unknown, missing and unfitting inputs are reported together', () => {
  expect(resolveInputs(schemas, { isue: 'a', tries: 1.5 })).toEqual({
    problems: [
      'Unknown input `isue`. Did you mean `issue`?',
      expect.stringContaining('-i issue=VALUE'),
      expect.stringContaining('`tries` does not fit its schema'),
    ],
  });
});

test.each<[Json | undefined, string, Json]>([
  [{ type: 'string' }, '42', '42'],
  [{ type: 'string', minLength: 9 }, '42', '42'],
  [{ type: 'integer' }, '42', 42],
  [{ type: 'integer' }, 'many', 'many'],
  [{ type: 'boolean' }, 'false', false],
  [{ type: 'array' }, '["a", 1]', ['a', 1]],
  [{ enum: [1, 2] }, '2', 2],
  [{ default: false }, 'true', true],
  [{ default: 'x' }, 'true', 'true'],
  [{}, '1.10', '1.10'],
  [undefined, '42', '42'],
])('with the schema %j, the text %j is %j', (schema, text, value) => {
  expect(parseInputText(schema, text)).toEqual(value);
});

test('a schema problem names the innermost cause and its place', () => {
  const schema = Object.freeze({
    properties: { list: { items: { type: 'integer' } } },
    additionalProperties: false,
  });
  expect(schemaProblem(schema, { list: [1] })).toBeUndefined();
  expect(schemaProblem(schema, { list: [1, 'x'] })).toMatch(/^At \/list\/1: .*Expected "integer"/);
  expect(schemaProblem(schema, { extra: 1 })).toContain('"extra"');
  expect(schemaProblem({ $ref: '#' }, 1)).toContain('cannot be applied');
});

// A backtracking engine would not finish any of these.
const NESTED = '^(a+)+$';
const NEAR_MISS = `${'a'.repeat(200)}!`;

test.each<[string, Json, Json, Json]>([
  ['pattern', { pattern: NESTED }, 'aaa', NEAR_MISS],
  ['propertyNames', { propertyNames: { pattern: NESTED } }, { aaa: 1 }, { [NEAR_MISS]: 1 }],
  [
    'patternProperties',
    { patternProperties: { [NESTED]: true }, additionalProperties: false },
    { aaa: 1 },
    { [NEAR_MISS]: 1 },
  ],
  ['a reference', { $ref: '#/$defs/name', $defs: { name: { pattern: NESTED } } }, 'aaa', NEAR_MISS],
  ['format: url', { format: 'url' }, 'https://example.com/a?b', `http://${NEAR_MISS} `],
])('%s does not backtrack', (_, schema, fitting, unfitting) => {
  expect(schemaProblem(schema, fitting)).toBeUndefined();
  expect(schemaProblem(schema, unfitting)).toMatch(/does not match/);
  expect(/a/).toBeInstanceOf(RegExp);
});

test.each(['b', '^.$', '^a$', '^\\s$', '^\\w+$', '^\\p{Lu}', '^\\u00e9', '^[^]$', '^(?<n>a|b){2}$', ''])(
  'the pattern %j means what it does in JavaScript',
  (pattern) => {
    for (const text of ['', 'a', 'ab', 'a\n', '\r', '\u00a0', 'é', 'É', '😀'])
      expect(!schemaProblem({ pattern }, text), text).toBe(new RegExp(pattern, 'u').test(text));
  },
);

test('text that is itself a pattern may use all of JavaScript', () => {
  expect(schemaProblem({ format: 'regex' }, '(?=a)')).toBeUndefined();
  expect(schemaProblem({ format: 'regex' }, '(')).toContain('does not match');
});

test.each([
  ['(?=a)', '`(?=`'],
  ['(a)\\1', '`\\1`'],
  ['a{1001}', '`{1001}`'],
  ['(', 'Unterminated group'],
  ['a'.repeat(1001), 'longer than 1000'],
])('a pattern that cannot run in linear time is refused at load (%#)', (pattern, cause) => {
  for (const workflow of [
    { inputs: { name: { pattern } }, steps: { one: RUN } },
    { steps: { one: { ...RUN, schema: { patternProperties: { [pattern]: true } } } } },
    { steps: { one: { ask: 'Which?', schema: { propertyNames: { pattern } } } } },
  ]) {
    expect(refusalOf(workflow)).toContain(cause);
    expect(refusalOf(workflow)).toContain('no look-around');
  }
});
