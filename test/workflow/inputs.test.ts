import { expect, test } from 'vitest';
import { parseInputText, resolveInputs } from '../../src/workflow/inputs.ts';
import { schemaProblem } from '../../src/workflow/json-schema.ts';
import type { Json } from '../../src/workflow/vocabulary.ts';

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
