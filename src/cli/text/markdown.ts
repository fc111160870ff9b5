import { oneLine, readable } from './escape.ts';

/** One line that renders as itself, in a paragraph, a list item or a table cell. */
export function literal(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|~&#!@]|\$(?!\d)|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

export function code(text: string): string {
  const line = oneLine(text);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

export function codeBlock(text: string, language = 'text'): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${readable(text).trimEnd()}\n${fence}`;
}

/** The cells are Markdown already. Columns that are empty throughout are left out. */
export function markdownTable(headings: string[], rows: string[][]): string {
  const used = headings.map((_, column) => rows.some((row) => row[column]));
  // A table is split at its bars before code spans are read.
  const guard = (cell: string): string => cell.replace(/(?<!\\)\|/g, '\\|');
  const line = (cells: string[]): string =>
    `| ${cells.flatMap((cell, column) => (used[column] ? guard(cell) : [])).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

function fenceFor(text: string, shortest: number): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longestRun + 1));
}
