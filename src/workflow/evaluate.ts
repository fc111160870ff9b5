import { meter, withBudget } from './cel/meter.ts';
import { asUse, environment, summaryOf, usesIn, type Use } from './cel/syntax.ts';
import { fromCel, toCel } from './cel/values.ts';
import { isMap, own } from './json.ts';
import { memoize } from './memo.ts';
import type { Expression } from './plan.ts';
import type { Json } from './vocabulary.ts';

const MAX_REMEMBERED_CHARACTERS = 256 * 1024;

/** The message gives the cause alone; the caller says which expression it was. */
export class ExpressionError extends Error {
  override name = 'ExpressionError';
}

/** The values in `variables` must not change afterwards: large ones are converted once, and remembered. */
export function evaluate(expression: Expression, variables: Record<string, Json>): Json {
  try {
    return prepare(expression.source)(variables);
  } catch (error) {
    const hint = readsTextOutput(expression, variables)
      ? " A step's output is text unless it has a `schema`."
      : '';
    throw new ExpressionError(`${summaryOf(error)}.${hint}`);
  }
}

function readsTextOutput({ reads }: Expression, variables: Record<string, Json>): boolean {
  return reads.some(({ from, id, fields }) => {
    const results = variables[from];
    const result = isMap(results) ? own(results, id) : undefined;
    return (
      fields.includes('output') && isMap(result) && typeof result.output === 'string' && result.output !== ''
    );
  });
}

export { textOf } from './json.ts';

type Program = (variables: Record<string, Json>) => Json;

const prepare = memoize((source): Program => {
  const { ast } = environment.parse(source);
  // Most expressions only name a value, which then needs no conversion however large it is.
  const path = asUse(ast);
  if (path) return (variables) => follow(path, variables);
  const uses = usesIn(ast);
  const program = meter(ast);
  return (variables) => {
    const context = contextFor(uses, variables);
    return withBudget(() => fromCel(program(context)));
  };
}, MAX_REMEMBERED_CHARACTERS);

function follow({ variable, keys }: Use, variables: Record<string, Json>): Json {
  let value: Json = variables;
  for (const key of [variable, ...keys]) {
    const member: Json | undefined = isMap(value) ? own(value, key) : undefined;
    if (member === undefined) throw new Error(`No such key: ${key}`);
    value = member;
  }
  return value;
}

/** Converts only the variables that are read, and of each only the members that are read. */
function contextFor(uses: Use[], variables: Record<string, Json>): Map<string, unknown> {
  const wholes = new Map<string, unknown>();
  const parts = new Map<string, Map<string, unknown>>();
  for (const { variable, keys } of uses) {
    const value = own(variables, variable);
    const [key] = keys;
    if (value === undefined) continue;
    if (key === undefined || !isMap(value)) {
      wholes.set(variable, toCel(value));
      continue;
    }
    const members = parts.get(variable) ?? new Map<string, unknown>();
    const member = own(value, key);
    if (member !== undefined && !members.has(key)) members.set(key, toCel(member));
    parts.set(variable, members);
  }
  return new Map([...parts, ...wholes]);
}
