import measure from 'fast-string-truncated-width';

export function widthOf(text: string): number {
  return measure(text).width;
}

export function clip(text: string, width: number): string {
  const { index, truncated, ellipsed } = measure(text, { limit: Math.max(width, 0), ellipsis: '…' });
  if (!truncated) return text;
  const kept = text.slice(0, index) + (ellipsed ? '…' : '');
  // The cut may have taken the end of a colour with it.
  return kept.includes('\u001b') ? `${kept}\u001b[0m` : kept;
}

export function indent(text: string, prefix = '  '): string {
  return text
    .split('\n')
    .map((line) => prefix + line)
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
