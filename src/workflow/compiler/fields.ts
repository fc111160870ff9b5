// The kinds of value that a workflow file holds, each with the message for getting it wrong.

import { z } from 'zod';
import { MAX_NAME_LENGTH, formatBound } from '../bounds.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import { parseCount, parseDuration, parseMoney } from '../units.ts';
import type { Json } from '../vocabulary.ts';

const REFERENCE = 'Remove it; docs/workflows.md lists the keys.';

/** Messages start with this where the name of the key belongs. */
export const KEY = '\u{E000}';

function expected(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `${KEY} ${input === undefined ? 'is missing. It ' : ''}must be ${what}.` };
}

/** A map with known keys. The message for unknown ones has a line for each. */
export function closed<Shape extends z.ZodRawShape>(
  shape: Shape,
  what: string,
  explain: (key: string) => string | undefined = () => undefined,
): z.ZodObject<Shape, z.core.$strict> {
  const unknown = (key: string): string =>
    explain(key) ?? `Unknown key ${quote(key)}. ${advise(key, Object.keys(shape), REFERENCE)}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map(unknown).join('\n') : expected(what).error(issue),
  });
}

export function either<const Options extends readonly z.ZodType[]>(
  options: Options,
  what: string,
): z.ZodUnion<Options> {
  return z.union(options, expected(what));
}

export function choice<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number]> {
  return z.enum(words, expected(`one of ${words.map(quote).join(', ')}`));
}

export function mapOf<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  what: string,
): z.ZodRecord<z.ZodString, Value> {
  return z.record(key, value, {
    error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : expected(what).error(issue)),
  });
}

export function listOf(item: z.ZodType<string>, what: string): z.ZodType<string[]> {
  return z.array(item, expected(what));
}

/** One entry needs no brackets. */
export function oneOrMore(item: z.ZodType<string>, what: string): z.ZodType<string[]> {
  return either([item, z.array(item)], `${what}, or a list of them`).transform((value) =>
    typeof value === 'string' ? [value] : [...new Set(value)],
  );
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  const message = expected(`a whole number from ${least} to ${formatBound(most)}`);
  return z.int(message).min(least, message).max(most, message);
}

/** YAML reads `true` and `8080` as other types, where their author meant the letters. */
const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: (issue) =>
    expected(
      Array.isArray(issue.input)
        ? 'text, not a list. Write several lines under `|`, or put it in quotes'
        : 'text. Put it in quotes',
    ).error(issue),
});
export const text = scalar.transform(String);
export const flag = z.boolean(expected('`true` or `false`'));
export const json = z.unknown() as z.ZodType<Json>;

const hasExpression = (value: string): boolean => value.includes('${{');
const isFilled = (value: string): boolean => value.trim() !== '';
const EMPTY = `${KEY} is empty. Fill it in or remove it.`;
const NUL = `${KEY} holds a NUL character. Remove it.`;
const NO_EXPRESSION = `${KEY} is fixed when the workflow is loaded, so it cannot hold \`\${{ }}\`. Write the value itself.`;

export const filledText = text.refine(isFilled, EMPTY);

/** Text that is used as it stands. */
export const literal = z
  .string(expected('text'))
  .refine(isFilled, EMPTY)
  .refine((value) => !value.includes('\0'), NUL)
  .refine((value) => !hasExpression(value), NO_EXPRESSION);

export const argument = text
  .refine((value) => !value.includes('\0'), NUL)
  .refine((value) => !hasExpression(value), NO_EXPRESSION);

export const command = filledText
  .refine((value) => !value.includes('\0'), NUL)
  .refine((value) => !hasExpression(value), {
    error: ({ input }) => {
      const expression = /\$\{\{[^\n]{0,60}?\}\}/.exec(String(input))?.[0] ?? '${{ inputs.name }}';
      const form = `\`env: { VALUE: ${JSON.stringify(expression)} }\``;
      return `${KEY} cannot hold \`\${{ }}\`, because the value would run as code. Give a \`run\` step ${form} and write "$VALUE" in its command.`;
    },
  });

function parsed<Value>(parse: (text: string) => Value | undefined, what: string): z.ZodType<Value> {
  return either([z.string(), z.number()], what).transform((input, context) => {
    const value = parse(String(input));
    if (value !== undefined) return value;
    context.issues.push({
      code: 'custom',
      input,
      message: `${KEY} must be ${what}, not ${quote(String(input))}.`,
    });
    return z.NEVER;
  });
}

export const money = parsed((text) => parseMoney(text)?.toString(), 'dollars, such as $5 or $0.30');
export const count = parsed((text) => parseCount(text)?.toString(), 'a whole number, such as 20 or 500k');
export const duration = parsed(
  (text) => parseDuration(text) || undefined,
  'a duration above zero with its unit, such as 30s, 1h30m or 3d',
);

function identifier(pattern: RegExp, rule: string): z.ZodString {
  const invalid = {
    error: ({ input }: { input?: unknown }) => `${quote(String(input))} is not a valid name. ${rule}`,
  };
  return z
    .string(expected('a name'))
    .regex(pattern, invalid)
    .max(MAX_NAME_LENGTH, `A name may have at most ${MAX_NAME_LENGTH} characters. Shorten it.`)
    .refine((value) => !(value in Object.prototype), {
      error: ({ input }) => `${quote(String(input))} is a reserved name. Choose another.`,
    });
}

export const name = identifier(
  /^[A-Za-z_][\w-]*$/,
  'Use letters, digits, `_` and `-`, and start with a letter or `_`.',
);

export const variableName = identifier(
  /^[A-Za-z_]\w*$/,
  'Use letters, digits and `_`, and do not start with a digit.',
).refine((value) => !value.toUpperCase().startsWith('PRAXIS_'), {
  error: ({ input }) =>
    `${quote(String(input))} starts with \`PRAXIS_\`, which Praxis keeps for itself. Choose another name.`,
});

export const host = z.string(expected('a host name')).regex(/^(\*\.)?[a-z\d][a-z\d.-]*(:\d{1,5})?$/i, {
  error: ({ input }) =>
    `${quote(String(input))} is not a host name. Write one such as api.example.com, with no scheme or path.`,
});
