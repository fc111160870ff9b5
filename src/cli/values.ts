// Turns what was typed, as a flag or at a prompt, into values. Every mistake is refused with an example.

import { PraxisError } from '../protocol/errors.ts';
import { MAX_LOOP_PASSES } from '../workflow/bounds.ts';
import { parseInputText, resolveInputs, typedProblem } from '../workflow/inputs.ts';
import { asExactJson, isMap } from '../workflow/json.ts';
import type { Plan } from '../workflow/plan.ts';
import { quote } from '../workflow/problems.ts';
import { parseCount, parseDuration, parseMoney, parseTime } from '../workflow/units.ts';
import { LIMIT_NAMES, type Decimal, type Json, type Limits } from '../workflow/vocabulary.ts';
import { badUsage } from './failure.ts';

export type LimitFlags = Partial<Record<keyof Limits, string>>;

function expect<Value>(value: Value | undefined, text: string, wanted: string): Value {
  if (value === undefined) throw badUsage(`${quote(text)} is not ${wanted}.`);
  return value;
}

/** Parses a flag if it was given, and names it in the refusal. */
export function flagValue<Value>(
  flag: string,
  text: string | undefined,
  parse: (text: string) => Value,
): Value | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw error instanceof PraxisError ? badUsage(`${flag}: ${error.message}`) : error;
  }
}

export function durationValue(text: string): number {
  return expect(parseDuration(text), text, 'a duration, such as 90s, 1h30m or 3d');
}

export function timeValue(text: string): number {
  return expect(parseTime(text), text, 'a time with its zone, such as 2030-01-31T09:00:00Z');
}

export function parsePasses(text: string): number {
  const passes = Number(parseCount(text));
  return expect(
    passes >= 1 && passes <= MAX_LOOP_PASSES ? passes : undefined,
    text,
    'a count from 1 to a million',
  );
}

export function parseLimit(name: keyof Limits, text: string): Decimal {
  if (name === 'active' || name === 'elapsed') return String(durationValue(text));
  if (name === 'tokens' || name === 'attempts')
    return String(expect(parseCount(text), text, 'a count, such as 50 or 200k'));
  // An unquoted $5 reaches us as nothing at all.
  return String(
    expect(parseMoney(text), text, 'an amount of dollars, such as 12.50 (a shell would swallow the $)'),
  );
}

export function parseLimits(flags: LimitFlags): Limits {
  const limits: Limits = {};
  for (const name of LIMIT_NAMES) {
    const amount = flagValue(`--${name}`, flags[name], (text) => parseLimit(name, text));
    if (amount !== undefined) limits[name] = amount;
  }
  return limits;
}

export function parseJson(text: string): Json {
  return expect(
    asExactJson(text),
    text,
    `JSON, such as '{"ok":true}' or '"some text"', with numbers of up to 15 digits`,
  );
}

export function jsonOrText(text: string): Json {
  const parsed = asExactJson(text);
  return parsed === undefined ? text : parsed;
}

export function answerValue(schema: Json | undefined, text: string): Json {
  const value = parseInputText(schema, text);
  const problem = schema === undefined ? undefined : typedProblem(schema, value);
  if (problem) throw new PraxisError('INVALID_INPUT', `That answer does not fit the question. ${problem}`);
  return value;
}

/** The values of `-i KEY=VALUE`. With no schemas at hand, a value is JSON if it can be. */
export function givenInputs(schemas: Record<string, Json>, pairs: string[]): Record<string, Json> {
  const entries = pairs.map((pair): [string, Json] => {
    const [, name, text = ''] = expect(
      /^([^=]+)=(.*)$/s.exec(pair) ?? undefined,
      pair,
      'an input, such as -i issue=42',
    );
    const schema = Object.hasOwn(schemas, name!) ? schemas[name!] : undefined;
    const value = parseInputText(schema, text);
    if (isMap(schema) && typeof schema.const === 'string' && schema.const !== value) {
      const remedy =
        'Edit the file; or, to rerun a shipped workflow with another, give its name after the id.';
      throw new PraxisError(
        'INVALID_INPUT',
        `The workflow fixes the input ${quote(name!)} at ${quote(schema.const)}. ${remedy}`,
      );
    }
    return [name!, value];
  });
  const [twice] = entries.find(([name], at) => entries.findIndex(([other]) => other === name) < at) ?? [];
  if (twice !== undefined)
    throw badUsage(
      `The input ${quote(twice)} is given twice. A list is one value: -i '${twice}=["a", "b"]'.`,
    );
  return Object.fromEntries(entries);
}

/** The inputs that can have only one value, which an earlier run's must not replace. */
export function fixedInputs(schemas: Record<string, Json>): Record<string, Json> {
  return Object.fromEntries(
    Object.entries(schemas).flatMap(([name, schema]) =>
      isMap(schema) && schema.const !== undefined ? [[name, schema.const]] : [],
    ),
  );
}

/** As `givenInputs`, refusing what is missing, unknown or of the wrong shape. */
export function requiredInputs(
  { workflow }: Plan,
  pairs: string[] = [],
  options?: { partial: boolean },
): Record<string, Json> {
  const given = givenInputs(workflow.inputs, pairs);
  const resolved = resolveInputs(workflow.inputs, given, options);
  if ('problems' in resolved) throw new PraxisError('INVALID_INPUT', resolved.problems.join('\n'));
  return given;
}
