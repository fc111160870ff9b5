import { fork } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Chore, ChoreResults } from '../protocol/chores.ts';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';

const PROGRAM = fileURLToPath(new URL(`../host/chore-main${extname(import.meta.url)}`, import.meta.url));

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
