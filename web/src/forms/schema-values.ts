// From JSON Schemas to the text of a form's fields, and back.

import { defaultOf, parseInputText } from '../../../src/workflow/inputs.ts';
import { schemaProblem } from '../../../src/workflow/json-schema.ts';
import { isMap } from '../../../src/workflow/json.ts';
import type { Json } from '../../../src/workflow/vocabulary.ts';
import { textOf } from '../ui/format.ts';

export interface Field {
  name: string;
  schema: Json;
  isRequired: boolean;
  initial: Json | undefined;
}

/** What was typed. A field that nobody touched is absent. */
export type Typed = ReadonlyMap<string, string>;

export function keyword(schema: Json | undefined, name: string): Json | undefined {
  return isMap(schema) ? schema[name] : undefined;
}

export function choicesOf(schema: Json): Json[] | undefined {
  const choices = keyword(schema, 'type') === 'boolean' ? [true, false] : keyword(schema, 'enum');
  return Array.isArray(choices) ? choices : undefined;
}

export function fieldsOf(
  schemas: Record<string, Json>,
  isRequired: (name: string) => boolean = () => true,
): Field[] {
  return Object.entries(schemas).map(([name, schema]) => {
    const initial = defaultOf(schema);
    return { name, schema, initial, isRequired: initial === undefined && isRequired(name) };
  });
}

export function textIn({ name, schema, initial }: Field, typed: Typed): string {
  const untouched =
    initial === undefined ? '' : choicesOf(schema) ? JSON.stringify(initial) : textOf(initial);
  return typed.get(name) ?? untouched;
}

function valueIn(field: Field, typed: Typed): Json | undefined {
  const text = typed.get(field.name);
  if (text === undefined) return field.initial;
  if (text === '' && typeof field.initial !== 'string') return undefined;
  return choicesOf(field.schema) ? (JSON.parse(text) as Json) : parseInputText(field.schema, text);
}

/** Throws an error that names each field which does not fit. */
export function valuesIn(fields: Field[], typed: Typed): Record<string, Json> {
  const entries = fields.map((field) => [field, valueIn(field, typed)] as const);
  const problems = entries.flatMap(([{ name, schema, isRequired }, value]) => {
    // A reference leads out of this part of the schema, so only the coordinator can follow it.
    const isCheckable = value !== undefined && !JSON.stringify(schema).includes('"$ref"');
    const problem = isCheckable
      ? schemaProblem(schema, value)
      : value === undefined && isRequired && 'Give a value.';
    return problem ? [`${name}: ${problem}`] : [];
  });
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return Object.fromEntries(
    entries.flatMap(([{ name }, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

export function jsonOrText(text: string): Json {
  return parseInputText({ not: { type: 'string' } }, text);
}

/** An input that a file fixes is not asked for. In a shipped workflow it is a setting, which can be changed. */
export function inputFields(schemas: Record<string, Json>, isShipped = false): Field[] {
  return fieldsOf(schemas).flatMap((field) => {
    if (keyword(field.schema, 'const') === undefined || field.isRequired) return [field];
    return isShipped
      ? [{ ...field, schema: { type: 'string', description: keyword(field.schema, 'description') ?? '' } }]
      : [];
  });
}
