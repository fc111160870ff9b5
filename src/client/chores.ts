import { fork } from 'node:child_process';
import type { Chore, ChoreResults } from '../protocol/chores.ts';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { programFile } from '../protocol/installation.ts';

const PROGRAM = programFile('host/chore-main');

/** Runs in a process of its own, so it needs no coordinator and slows none. */
export function runChore<C extends Chore>(chore: C): Promise<ChoreResults[C['type']]> {
  return new Promise((resolve, reject) => {
    const child = fork(PROGRAM, { execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    child.once('message', (reply: ErrorBody | { result: ChoreResults[C['type']] }) =>
      'error' in reply
        ? reject(new PraxisError(reply.error.code, reply.error.message))
        : resolve(reply.result),
    );
    child
      .once('error', reject)
      .once('close', () => reject(new PraxisError('INTERNAL', `The ${chore.type} ended with no result.`)));
    child.send(chore);
  });
}
