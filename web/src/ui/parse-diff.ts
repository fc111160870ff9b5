// Splits git's diff by file. Unlike a patch parser it takes a diff that was cut short, and drops no line.

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  name: string;
  lines: DiffLine[];
  added: number;
  removed: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
/** The file's heading already says what these do. */
const SAID_BY_HEADING = /^(index [\da-f]+\.\.|--- |\+\+\+ )/;

function nameIn(header: string): string {
  return /^diff --git a\/(.*) b\/\1$/s.exec(header)?.[1] ?? header.replace(/^diff --git /, '');
}

export function parseDiff(diff: string, untitled: string): DiffFile[] {
  const files: DiffFile[] = [];
  let next: { before: number; after: number } | undefined;
  for (const line of diff === '' ? [] : diff.replace(/\n$/, '').split('\n')) {
    // A line of a file always has a sign or a space before it, so it cannot pass for either of these.
    const isHeader = line.startsWith('diff --git ');
    const hunk = HUNK.exec(line);
    if (isHeader || files.length === 0)
      files.push({ name: isHeader ? nameIn(line) : untitled, lines: [], added: 0, removed: 0 });
    const file = files.at(-1)!;
    const text = line.slice(1);
    if (isHeader) next = undefined;
    else if (hunk) {
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
      file.lines.push({ kind: 'note', text: line });
    } else if (next && line.startsWith('+')) {
      file.added += 1;
      file.lines.push({ kind: 'added', text, after: next.after++ });
    } else if (next && line.startsWith('-')) {
      file.removed += 1;
      file.lines.push({ kind: 'removed', text, before: next.before++ });
    } else if (next && line.startsWith(' '))
      file.lines.push({ kind: 'context', text, before: next.before++, after: next.after++ });
    else if (next || !SAID_BY_HEADING.test(line)) file.lines.push({ kind: 'note', text: line });
  }
  return files;
}
