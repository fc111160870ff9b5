export const EXIT = { done: 0, refused: 1, usage: 2, waiting: 3 } as const;

/** What a command hands back. Only `main` prints it, so `--json` always gives exactly one value. */
export interface Outcome {
  json: unknown;
  /** Absent when the command has printed its text as it went. */
  text?: () => string;
  exitCode?: number;
  /** What it printed works only while the caller's sign-in lasts. */
  needsSignIn?: true;
}

export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (text) stream.write(`${text}\n`);
}

/** Text is cut to this width only on a terminal. */
export function terminalWidth(): number {
  return process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
}
