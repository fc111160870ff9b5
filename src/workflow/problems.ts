export type Path = (string | number)[];

export interface Problem {
  file: string;
  /** The keys that lead to the faulty value in the document. */
  path: Path;
  message: string;
  /** Counted from 1, like `column`. */
  line?: number;
  column?: number;
}

/** A workflow that cannot be loaded. The message has one line for each problem. */
export class WorkflowError extends Error {
  override name = 'WorkflowError';
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(describe).join('\n'));
    this.problems = problems;
  }
}

function describe({ file, path, message, line, column = 1 }: Problem): string {
  if (line !== undefined) return `${file}:${line}:${column}: ${message}`;
  return path.length > 0 ? `${file}: ${path.join('.')}: ${message}` : `${file}: ${message}`;
}

export function positionIn(text: string, offset: number): { line: number; column: number } {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

const MAX_QUOTED_LENGTH = 80;

/** A user's words inside a message: short, and on one line. */
export function quote(text: string): string {
  const line = text.slice(0, MAX_QUOTED_LENGTH).replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, ' ');
  return `\`${line}${text.length > MAX_QUOTED_LENGTH ? '…' : ''}\``;
}
