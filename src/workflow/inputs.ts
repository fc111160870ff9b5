import { schemaProblem } from './json-schema.ts';
import { asExactJson, isMap, own } from './json.ts';
import { quote } from './problems.ts';
import { advise } from './suggest.ts';
import type { Json } from './vocabulary.ts';

/** Fills in defaults and checks every input against its schema. With `partial`, none is required. */
export function resolveInputs(
  schemas: Record<string, Json>,
  given: Record<string, Json>,
  { partial } = { partial: false },
): { inputs: Record<string, Json> } | { problems: string[] } {
  const problems = Object.keys(given)
    .filter((name) => !Object.hasOwn(schemas, name))
    .map((name) => `Unknown input ${quote(name)}. ${advise(name, Object.keys(schemas), 'Leave it out.')}`);
  const entries: [string, Json][] = [];
  for (const [name, schema] of Object.entries(schemas)) {
    const written = own(given, name);
    const value = written === undefined ? defaultOf(schema) : written;
    if (partial && value === undefined) continue;
    const problem = value === undefined ? missing(name, schema) : inputProblem(name, schema, value);
    if (problem) problems.push(problem);
    else entries.push([name, value ?? null]);
  }
  return problems.length > 0 ? { problems } : { inputs: Object.fromEntries(entries) };
}

export function defaultOf(schema: Json): Json | undefined {
  return isMap(schema) ? schema.default : undefined;
}

export function inputProblem(name: string, schema: Json, value: Json): string | undefined {
  const problem = typedProblem(schema, value);
  return problem && `The input ${quote(name)} does not fit its schema. ${problem}`;
}

/** As `schemaProblem`, for a value that a person typed. */
export function typedProblem(schema: Json, value: Json): string | undefined {
  const problem = schemaProblem(schema, value);
  return problem && (misspelt(schema, value) ?? problem);
}

const LONG_NUMBERS = 'A number of over 15 digits has to be text.';
const SPELLINGS: Record<string, string> = {
  integer: 'a whole number, such as 1000.',
  number: 'a number, such as 1000.5.',
  boolean: '`true` or `false`.',
  array: `a JSON list. In a shell, write it as '["a", "b"]'.`,
  object: `a JSON map. In a shell, write it as '{"a": 1}'.`,
};

/** Text where the schema takes none is mostly a value that could not be read as JSON. */
function misspelt(schema: Json, value: Json): string | undefined {
  const spelling = isMap(schema) && typeof schema.type === 'string' && own(SPELLINGS, schema.type);
  if (!spelling || typeof value !== 'string') return undefined;
  return `The text ${quote(value)} is not ${spelling}${/\d{16}/.test(value) ? ` ${LONG_NUMBERS}` : ''}`;
}

function missing(name: string, schema: Json): string {
  const about = isMap(schema) && typeof schema.description === 'string' ? ` (${schema.description})` : '';
  return `The input ${quote(name)}${about} is missing. Pass it, as in \`-i ${name}=VALUE\`, or give it a \`default\`.`;
}

/** The value of `-i KEY=VALUE`: the text itself where the schema allows that, and otherwise what it says as JSON. */
export function parseInputText(schema: Json | undefined, text: string): Json {
  if (schema === undefined) return text;
  const parsed = asExactJson(text);
  if (parsed === undefined || (isMap(schema) && schema.type === 'string')) return text;
  if (schemaProblem(schema, text) !== undefined) return parsed;
  // The schema takes text too, as one without a `type` does. Its default then shows what is meant.
  const meantAsJson = !['string', 'undefined'].includes(typeof (defaultOf(schema) ?? undefined));
  return meantAsJson && schemaProblem(schema, parsed) === undefined ? parsed : text;
}
