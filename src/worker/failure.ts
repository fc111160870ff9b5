import type { AttemptResult, ErrorKind, Obstacle } from '../protocol/executor.ts';
import type { Finding } from '../protocol/probe.ts';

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

/** The usage of an attempt whose program never ran. */
export const FREE = { cost: '0', tokens: '0' };

export function stoppedBeforeStart(): AttemptEnd {
  return new AttemptEnd('Stopped.', { end: 'stopped', midEffect: false, usage: FREE });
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

/** A program such as git reports it only in words. */
export function isDiskFull(error: unknown): boolean {
  // Its reason is known, and may quote the same code: the limit on namespaces gives ENOSPC too.
  if (error instanceof AttemptEnd && error.result.end === 'unstarted')
    return error.result.obstacle === 'DISK_FULL';
  return /ENOSPC|EDQUOT|No space left on device|quota exceeded/.test(messageOf(error));
}

/** For what goes wrong before any of the step's own code has run. */
export function resultBeforeStart(error: unknown): AttemptResult {
  return resultOf(isDiskFull(error) ? unstarted('DISK_FULL', 'the disk is full') : error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

export function finding(check: Promise<string>): Promise<Finding> {
  return check.then(
    (detail) => ({ ok: true, detail }),
    (error: unknown) => ({ ok: false, detail: messageOf(error) }),
  );
}
