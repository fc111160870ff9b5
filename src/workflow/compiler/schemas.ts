// Checks the JSON Schemas that an author writes. A validator ignores what it does not understand,
// so a slip in one would otherwise let every value through.

import { dereference, type Schema } from '@cfworker/json-schema';
import { isMap, own } from '../json.ts';
import { quote } from '../problems.ts';
import { compileSchemaPattern } from '../schema-patterns.ts';
import { advise } from '../suggest.ts';
import type { Json } from '../vocabulary.ts';
import type { Site } from './site.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

type Check = (value: Json, site: Site) => void;

function must(test: (value: Json) => boolean, what: string): Check {
  return (value, site) => {
    if (!test(value)) site.report(`${quote(site.key!)} must be ${what}.`);
  };
}

const isText = (value: Json): boolean => typeof value === 'string';
const isNames = (value: Json): boolean => Array.isArray(value) && value.every(isText);

const subschemaList: Check = (value, site) => {
  must(Array.isArray, 'a list of schemas')(value, site);
  if (Array.isArray(value)) value.forEach((item, index) => subschema(item, site.at(index)));
};

const subschemaMap: Check = (value, site) => {
  must(isMap, 'a map from names to schemas')(value, site);
  if (isMap(value)) for (const [key, member] of Object.entries(value)) subschema(member, site.at(key));
};

const type: Check = (value, site) => {
  for (const name of [value].flat()) {
    if (typeof name !== 'string') site.report('`type` must be text. For null, write `"null"` in quotes.');
    else if (!TYPES.includes(name)) site.report(`${quote(name)} is not a type. ${advise(name, TYPES, '')}`);
  }
};

const pattern: Check = (value, site) => {
  if (typeof value !== 'string') return site.report('`pattern` must be text.');
  try {
    compileSchemaPattern(value);
  } catch (error) {
    const cause = (error as Error).message.split(': ').slice(-2).join(': ');
    site.report(
      `The pattern ${quote(value)} cannot be used (${cause}). Write a regular expression with no look-around, back-reference or count above 1,000, so that it runs in linear time.`,
    );
  }
};

const patternMap: Check = (value, site) => {
  subschemaMap(value, site);
  if (isMap(value)) for (const key of Object.keys(value)) pattern(key, site.at(key));
};

const GROUPS: [string, Check][] = [
  ['type', type],
  ['const default examples $vocabulary dependencies', () => undefined],
  ['title description format contentEncoding contentMediaType', must(isText, 'text')],
  ['$schema $id $ref $anchor $dynamicRef $dynamicAnchor $comment', must(isText, 'text')],
  [
    'uniqueItems deprecated readOnly writeOnly',
    must((value) => typeof value === 'boolean', '`true` or `false`'),
  ],
  ['minimum maximum exclusiveMinimum exclusiveMaximum multipleOf', must(Number.isFinite, 'a number')],
  [
    'minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties',
    must(Number.isInteger, 'a whole number'),
  ],
  ['pattern', pattern],
  ['patternProperties', patternMap],
  ['enum', must(Array.isArray, 'a list')],
  ['required', must(isNames, 'a list of property names. An input is required unless it has a `default`')],
  [
    'dependentRequired',
    must((value) => isMap(value) && Object.values(value).every(isNames), 'a map of lists'),
  ],
  ['items contains additionalProperties propertyNames not if then else', subschema],
  ['unevaluatedItems unevaluatedProperties contentSchema', subschema],
  ['allOf anyOf oneOf prefixItems', subschemaList],
  ['properties dependentSchemas $defs definitions', subschemaMap],
];
const KEYWORDS = Object.fromEntries(
  GROUPS.flatMap(([names, check]) => names.split(' ').map((name) => [name, check] as const)),
);

function subschema(schema: Json, site: Site): void {
  if (typeof schema === 'boolean') return;
  if (!isMap(schema)) {
    const example = typeof schema === 'string' && TYPES.includes(schema) ? schema : 'string';
    return site.report(`${quote(site.key!)} must be a JSON Schema, such as \`{ type: ${example} }\`.`);
  }
  for (const [keyword, value] of Object.entries(schema)) {
    const check = own(KEYWORDS, keyword);
    if (check) check(value, site.at(keyword));
    else if (!keyword.startsWith('x-')) {
      const remedy = advise(keyword, Object.keys(KEYWORDS), 'The fields of an object go under `properties`.');
      site.at(keyword).report(`${quote(keyword)} is not a JSON Schema keyword. ${remedy}`);
    }
  }
}

function referenceProblem(schema: Schema): string | undefined {
  try {
    const known = dereference(structuredClone(schema));
    const dangling = Object.values(known)
      .filter((part) => typeof part === 'object')
      .find((part) => part.__absolute_ref__ !== undefined && known[part.__absolute_ref__] === undefined);
    return dangling && `${quote(dangling.$ref!)} leads nowhere`;
  } catch (error) {
    return (error as Error).message;
  }
}

export function checkSchema(schema: Json, site: Site): void {
  subschema(schema, site);
  const problem = isMap(schema) && referenceProblem(schema);
  if (problem)
    site.report(`The schema's references are broken: ${problem}. Point \`$ref\` at its own \`$defs\`.`);
}

/** The `schema` key of a step, ready to be spread into its plan. */
export function compileSchema(schema: Json | undefined, site: Site): { schema?: Json } {
  if (schema === undefined) return {};
  checkSchema(schema, site.at('schema'));
  return { schema };
}
