import measure from 'fast-string-width';

const ESC = '\u001b';
/** A colour code, or one character with its marks. `Intl.Segmenter` would add 10 ms to every command. */
const PIECE = new RegExp(`${ESC}\\[[\\d;]*m|.\\p{M}*`, 'gu');

/** Each of these takes one column. Measuring any other character compiles tables, which takes 3 ms. */
const NARROW = /^[ -~·…–×○●◆■✓✗]*$/;

const widthOf = (text: string): number => (NARROW.test(text) ? text.length : measure(text));

/** Cuts one line to `width` columns of a terminal, whatever colours and wide characters it has. */
export function clip(line: string, width: number): string {
  if (widthOf(line) <= width) return line;
  let kept = '';
  let used = 0;
  for (const [piece] of line.matchAll(PIECE)) {
    used += widthOf(piece);
    if (used >= width) break;
    kept += piece;
  }
  return kept.includes(ESC) ? `${kept}…${ESC}[0m` : `${kept}…`;
}

/** Breaks lines after a space where it can, and drops nothing. For text without colour. */
export function wrap(text: string, width: number): string {
  const fold = (line: string): string[] => {
    if (widthOf(line) <= width) return [line];
    const rows = [''];
    let used = 0;
    for (const word of line.split(/(?<= )/)) {
      for (const piece of widthOf(word) <= width ? [word] : (word.match(PIECE) ?? [])) {
        const size = widthOf(piece);
        if (used > 0 && used + size > width) {
          rows.push('');
          used = 0;
        }
        rows[rows.length - 1] += piece;
        used += size;
      }
    }
    return rows;
  };
  return text.split('\n').flatMap(fold).join('\n');
}

export function indent(text: string, prefix = '  '): string {
  return text
    .split('\n')
    .map((line) => (line || prefix.trim() ? prefix + line : ''))
    .join('\n');
}

/** Aligns the cells in columns. A column that is empty throughout takes no room. */
export function columns(rows: string[][], rightAligned: number[] = []): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, column: number): string[] => {
    if (!widths[column]) return [];
    const room = ' '.repeat(widths[column] - widthOf(cell));
    return [rightAligned.includes(column) ? room + cell : cell + room];
  };
  return rows.map((row) => row.flatMap(pad).join('  ').trimEnd());
}

type Optional = string | false | undefined;

export function lines(...parts: Optional[]): string {
  return parts.filter(Boolean).join('\n');
}

export function paragraphs(...parts: Optional[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function phrases(...parts: Optional[]): string {
  return parts.filter(Boolean).join(' · ');
}
