// CEL finds `"3" == 3` false without complaint, so such a condition would silently skip its step.

import type { Constant } from '../cel/syntax.ts';
import { isMap } from '../json.ts';
import { quote } from '../problems.ts';
import type { Json } from '../vocabulary.ts';
import type { WrittenStep } from './format.ts';
import type { Scope } from './scope.ts';

/** What is known at load about a value. */
export interface Known {
  type: 'string' | 'number' | 'boolean';
  /** Another way out than changing the constant. */
  remedy?: string;
}

const NOUNS = { string: 'text', number: 'a number', boolean: 'true or false' };

export function knownBySchema(schema: Json | undefined): Known | undefined {
  const type = isMap(schema) ? schema.type : undefined;
  if (type === 'integer') return { type: 'number' };
  return type === 'string' || type === 'number' || type === 'boolean' ? { type } : undefined;
}

export function knownOfResult(
  step: WrittenStep | undefined,
  field: string,
  { source }: Scope,
): Known | undefined {
  if (field === 'exitCode') return { type: 'number' };
  if (field !== 'output' || (step?.kind !== 'run' && step?.kind !== 'agent')) return undefined;
  if (step.schema !== undefined) return knownBySchema(step.schema);
  // A command agent's result may be any JSON.
  if (step.kind === 'agent' && source.written.agents?.[step.agent]?.command) return undefined;
  return { type: 'string', remedy: 'give the step a `schema`, by which its output is parsed' };
}

export function mismatch(
  name: string,
  known: Known | undefined,
  constants: Constant[] = [],
): string | undefined {
  // The empty text stands for a step that has not run.
  const other = known && constants.find((constant) => constant !== '' && typeof constant !== known.type);
  if (!known || other === undefined) return undefined;
  const remedy =
    known.type === 'string'
      ? `Write ${quote(`'${other}'`)}`
      : `Compare it with ${NOUNS[known.type]}, without quotes`;
  return `${quote(name)} is ${NOUNS[known.type]}, so it never equals ${quote(JSON.stringify(other))}. ${remedy}${known.remedy ? `, or ${known.remedy}` : ''}.`;
}
