import { Validator, type OutputUnit, type Schema } from '@cfworker/json-schema';
import { withLinearPatterns } from './schema-patterns.ts';
import type { Json } from './vocabulary.ts';

const MAX_MESSAGE_LENGTH = 400;
const validators = new WeakMap<object, Validator>();

/** Why `value` does not fit the JSON Schema (draft 2020-12), or undefined if it does. */
export function schemaProblem(schema: Json, value: Json): string | undefined {
  try {
    const validator = validatorOf(schema);
    const { valid, errors } = withLinearPatterns(() => validator.validate(value));
    return valid ? undefined : describe(errors).slice(0, MAX_MESSAGE_LENGTH);
  } catch (error) {
    return `The schema cannot be applied: ${(error as Error).message.split('\n')[0]}`;
  }
}

function validatorOf(schema: Json): Validator {
  if (typeof schema !== 'object' || schema === null) return new Validator(schema !== false, '2020-12');
  // The library annotates the schema that it is given, so it gets a copy.
  const validator = validators.get(schema) ?? new Validator(structuredClone(schema) as Schema, '2020-12');
  validators.set(schema, validator);
  return validator;
}

/** These only say that something further in has failed; the errors after them say what. */
const WRAPPERS = new Set(['properties', 'patternProperties', 'items', 'prefixItems', 'allOf', '$ref', 'if']);

function describe(errors: OutputUnit[]): string {
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
  const isExtraKey = ({ keyword }: OutputUnit): boolean => keyword === 'additionalProperties';
  const cause = causes.find((error, index) => !isExtraKey(error) || causes[index + 1]?.keyword === 'false');
  const { instanceLocation, error } = cause ?? errors[0]!;
  const text = error.replace(/^Instance type/, 'The type').replace(/^Instance/, 'The value');
  return instanceLocation === '#' ? text : `At ${decodeURI(instanceLocation.slice(1))}: ${text}`;
}
