import { schemaProblem } from './json-schema.ts';
import { asJson, isMap, own } from './json.ts';
import { quote } from './problems.ts';
import { advise } from './suggest.ts';
import type { Json } from './vocabulary.ts';

/** Fills in defaults and checks every input against its schema. */
export function resolveInputs(
  schemas: Record<string, Json>,
  given: Record<string, Json>,
): { inputs: Record<string, Json> } | { problems: string[] } {
  const problems = Object.keys(given)
    .filter((name) => !Object.hasOwn(schemas, name))
    .map((name) => `Unknown input ${quote(name)}. ${advise(name, Object.keys(schemas), 'Leave it out.')}`);
  const entries: [string, Json][] = [];
  for (const [name, schema] of Object.entries(schemas)) {
    const written = own(given, name);
    const value = written === undefined ? defaultOf(schema) : written;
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
  const problem = schemaProblem(schema, value);
  return problem && `The input ${quote(name)} does not fit its schema. ${problem}`;
}

function missing(name: string, schema: Json): string {
  const about = isMap(schema) && typeof schema.description === 'string' ? ` (${schema.description})` : '';
  return `The input ${quote(name)}${about} is missing. Pass it, as in \`-i ${name}=VALUE\`, or give it a \`default\`.`;
}

/** The value of `-i KEY=VALUE`: the text itself where the schema allows that, and otherwise what it says as JSON. */
export function parseInputText(schema: Json | undefined, text: string): Json {
  if (schema === undefined) return text;
  const parsed = asJson(text);
  if (parsed === undefined || (isMap(schema) && schema.type === 'string')) return text;
  if (schemaProblem(schema, text) !== undefined) return parsed;
  // The schema takes text too, as one without a `type` does. Its default then shows what is meant.
  const meantAsJson = !['string', 'undefined'].includes(typeof (defaultOf(schema) ?? undefined));
  return meantAsJson && schemaProblem(schema, parsed) === undefined ? parsed : text;
}
