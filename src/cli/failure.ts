import { PraxisError, type ErrorCode } from '../protocol/errors.ts';
import { WorkflowError, type Problem } from '../workflow/problems.ts';
import { EXIT } from './output.ts';
import { addressed } from './text/hints.ts';

/** The person left a prompt, with Ctrl-C (`interrupted`) or by declining. */
export class Abandoned extends Error {
  readonly interrupted: boolean;

  constructor(interrupted: boolean) {
    super('Nothing was decided.');
    this.interrupted = interrupted;
  }
}

export interface Failure {
  code: ErrorCode | 'ABANDONED';
  message: string;
  problems?: readonly Problem[];
}

export function badUsage(message: string): PraxisError {
  return new PraxisError('BAD_REQUEST', message);
}

export function describeFailure(error: unknown): Failure {
  if (error instanceof WorkflowError) {
    return { code: 'INVALID_WORKFLOW', message: error.message, problems: error.problems };
  }
  if (error instanceof PraxisError) return { code: error.code, message: addressed(error.message) };
  if (error instanceof Abandoned) return { code: 'ABANDONED', message: error.message };
  if (!(error instanceof Error)) return { code: 'INTERNAL', message: String(error) };
  // A refusal by the system explains itself. Anything else is a fault, and its stack helps to mend it.
  return { code: 'INTERNAL', message: 'syscall' in error ? error.message : (error.stack ?? error.message) };
}

export function exitCodeOf({ code }: Failure): number {
  return code === 'BAD_REQUEST' || code.startsWith('INVALID_') ? EXIT.usage : EXIT.refused;
}
