// The value of an ended step. A branch's is put together from the outcomes below it, and only when it is read.

import type { Json, StoredOutput } from '../workflow/vocabulary.ts';
import { NotLoaded, outcomesAt, type Facts } from './facts.ts';
import { childKey } from './names.ts';
import type { Outcome } from './outcome.ts';

/** Larger outputs can only be streamed. */
export const MAX_LOADED_OUTPUT_BYTES = 16 * 1024 * 1024;

const NO_ERROR = { kind: '', message: '' };

type Reader = Pick<Facts, 'outcome' | 'content'>;

/** A value that a step needs cannot be had. `damaged` means that its stored bytes are wrong. */
export class ValueError extends Error {
  readonly damaged: boolean;

  constructor(message: string, damaged = false) {
    super(message);
    this.damaged = damaged;
  }
}

export function outcomeAt(facts: Reader, key: string): Outcome {
  return present(outcomesAt(facts, [key])[0]);
}

export function present(outcome: Outcome | null | undefined): Outcome {
  if (outcome) return outcome;
  throw new ValueError('The stored result of an earlier step is missing.', true);
}

/** All of a result but its output. */
export function resultOf(outcome: Outcome): Record<string, Json> {
  const { status, exitCode = null, log = '', error = NO_ERROR } = outcome;
  return { status, exitCode, log, error: { ...error } };
}

export function partKeys(key: string, parts: NonNullable<Outcome['parts']>): string[] {
  if ('pass' in parts) return [childKey(key, parts.pass)];
  return 'steps' in parts
    ? parts.steps.map(([, slot]) => key + slot)
    : Array.from({ length: parts.members }, (_, index) => childKey(key, index));
}

export function outputOf(facts: Reader, key: string, outcome: Outcome): Json {
  const { parts, stored } = outcome;
  if (stored) return contentOf(facts, outcome.path, stored);
  if (!parts) return outcome.output ?? null;
  if ('pass' in parts) {
    const passKey = childKey(key, parts.pass);
    return outputOf(facts, passKey, outcomeAt(facts, passKey));
  }
  const keys = partKeys(key, parts);
  const below = outcomesAt(facts, keys).map(present);
  // No change redoes a canceled member, so what it had finished may be stale.
  const outputs = gather(below, (child, at) =>
    'members' in parts && child.status === 'canceled' ? null : outputOf(facts, keys[at]!, child),
  );
  if ('steps' in parts) {
    return Object.fromEntries(
      parts.steps.map(([id], at) => [id, { ...resultOf(below[at]!), output: outputs[at]! }]),
    );
  }
  return below.map((member, at) => ({
    item: member.item ?? null,
    status: member.status,
    error: { ...(member.error ?? NO_ERROR) },
    output: outputs[at]!,
    branch: member.clone?.branch ?? '',
  }));
}

/** Asks for all that is missing at once, so that loading takes one round for each level and not for each member. */
function gather<Item, Value>(items: Item[], read: (item: Item, at: number) => Value): Value[] {
  const outcomes: string[] = [];
  const contents: StoredOutput[] = [];
  const values: Value[] = [];
  for (const [at, item] of items.entries()) {
    try {
      values.push(read(item, at));
    } catch (error) {
      if (!(error instanceof NotLoaded)) throw error;
      for (const key of error.wanted.outcomes ?? []) outcomes.push(key);
      for (const stored of error.wanted.contents ?? []) contents.push(stored);
    }
  }
  if (values.length < items.length) throw new NotLoaded({ outcomes, contents });
  return values;
}

function contentOf(facts: Reader, path: string, stored: StoredOutput): Json {
  if (stored.size > MAX_LOADED_OUTPUT_BYTES) {
    throw new ValueError(
      `The output of ${path} has ${stored.size} bytes, too many to use in an expression. Pass it whole as stdin, or read its outputFile.`,
    );
  }
  const content = facts.content(stored);
  if (content === undefined) throw new NotLoaded({ contents: [stored] });
  if (content === null)
    throw new ValueError(`The stored output of ${path} is missing or altered (${stored.digest}).`, true);
  return content.value;
}
