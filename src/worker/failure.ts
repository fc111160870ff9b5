import type { AttemptResult, ErrorKind, Obstacle } from '../protocol/executor.ts';

/** Thrown to end an attempt from wherever the reason is found. */
export class AttemptEnd extends Error {
  readonly result: AttemptResult;

  constructor(message: string, result: AttemptResult) {
    super(message);
    this.result = result;
  }
}

export function unstarted(obstacle: Obstacle, message: string): AttemptEnd {
  return new AttemptEnd(message, { end: 'unstarted', obstacle, message });
}

export function failed(kind: ErrorKind, message: string): AttemptResult {
  return { end: 'failed', error: { kind, message } };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function resultOf(error: unknown): AttemptResult {
  return error instanceof AttemptEnd ? error.result : failed('other', messageOf(error));
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
