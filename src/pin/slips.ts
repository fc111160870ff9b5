// Text that is valid YAML, but almost surely does not say what its author meant.

import type { Pair, Scalar } from 'yaml';
import { quote } from '../workflow/problems.ts';

/** Programs that write YAML fold a long value too, but only where the next word would pass about this column. */
const FOLDING_COLUMN = 72;

/** For a command, prompt or variable that is written without quotes. `text` is the whole file. */
export function slipInPlain(
  { range, source = '' }: Scalar,
  text: string,
  isCommand: boolean,
): string | undefined {
  const [start, end] = range!;
  const comment = /^[ \t]+(#[^\s#]\S*)/.exec(text.slice(end))?.[1];
  if (comment)
    return `YAML drops everything from ${quote(comment)} on, as a comment. Put the value in quotes, or a space after the \`#\` of a real comment.`;
  if (!isCommand) return undefined;
  if (/^[“‘].*[”’]$/s.test(source))
    return 'These curly quotes would be a part of the command. Use plain ones, or none.';
  return joinsShortLines(text, start, end)
    ? 'YAML joins these lines into one command. Write `|` before them to keep them apart, or `>` to join them.'
    : undefined;
}

function joinsShortLines(text: string, start: number, end: number): boolean {
  if (!text.slice(start, end).includes('\n')) return false;
  const rows = text.slice(text.lastIndexOf('\n', start) + 1, end).split('\n');
  return rows.slice(1).some((row, at) => {
    const [word = ''] = row.trim().split(' ');
    return word !== '' && rows[at]!.trim() !== '' && `${rows[at]} ${word}`.length <= FOLDING_COLUMN;
  });
}

/** For an entry of `{ }` that has no colon, such as the `b` of `{ run: echo a, b }`. */
export function slipInBraces(key: string, before: Pair | undefined): string | undefined {
  if (/^[\w-]+:\S/.test(key)) return `Put a space after the colon of ${quote(key.split(':')[0]!)}.`;
  if ((before?.value as Scalar | null | undefined)?.type !== 'PLAIN') return undefined;
  return `Inside \`{ }\` a comma ends a value, so ${quote(key)} is read as a key. Put text in quotes and a list in \`[ ]\`, and write numbers without commas.`;
}
