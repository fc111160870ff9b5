// Pieces of CEL, and text with values in it.

/** Something known only when the workflow runs. */
export interface Value {
  cel: string;
  /** Where it is certain. */
  type?: 'string' | 'number' | 'boolean';
  /** The path of a file that holds it, for a value that may be too large for a variable. */
  file?: string;
}

export type Part = string | Value;

const OPEN = '${{';
const KEYWORDS = new Set(
  'as break const continue else false for function if import in let loop namespace null package return true var void while'.split(
    ' ',
  ),
);

export function literal(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

export function member(of: string, key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.has(key) ? `${of}.${key}` : `${of}[${literal(key)}]`;
}

export const resultOf = ({ id }: { id: string }): string => member('steps', id);
export const embedded = (cel: string): string => `${OPEN} ${cel} }}`;
export const asText = ({ cel, type }: Value): string => (type === 'string' ? cel : `text(${cel})`);

/** Keeps `${{` in someone's own words from being evaluated. */
export function escaped(text: string): string {
  return text.replaceAll(OPEN, () => embedded(literal(OPEN)));
}

export function template(parts: Part[]): string {
  let result = '';
  // Texts that meet are escaped as one, since `$` and `{{` may come from two.
  let words = '';
  for (const part of parts) {
    if (typeof part === 'string') words += part;
    else [result, words] = [result + escaped(words) + embedded(part.cel), ''];
  }
  return result + escaped(words);
}

export function joined(parts: Part[]): Value {
  const [only] = parts;
  if (parts.length === 1 && typeof only === 'object') return only;
  const pieces = parts.map((part) => (typeof part === 'string' ? literal(part) : asText(part)));
  return { cel: pieces.length > 1 ? `(${pieces.join(' + ')})` : (pieces[0] ?? "''"), type: 'string' };
}

export function allOf(conditions: string[]): string {
  const distinct = [...new Set(conditions)];
  return distinct
    .map((each) => (distinct.length > 1 && each.includes(' || ') ? `(${each})` : each))
    .join(' && ');
}
