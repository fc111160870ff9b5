// The ways in which a passphrase reaches the command. None of them stores it.

import { createInterface } from 'node:readline';
import { PraxisError } from '../../protocol/errors.ts';
import { badUsage } from '../failure.ts';
import type { Prompts } from './prompts.ts';

const SHORTEST_PASSPHRASE = 8;

export interface Passphrases {
  /** A wrong passphrase can be asked for again. */
  canRetry: boolean;
  existing(): Promise<string>;
  fresh(): Promise<string>;
}

export function typedPassphrases(prompts: Prompts): Passphrases {
  const longEnough = (text: string): string | undefined =>
    text.length < SHORTEST_PASSPHRASE ? `Use at least ${SHORTEST_PASSPHRASE} characters.` : undefined;
  return {
    canRetry: true,
    existing: () =>
      prompts.secret('Your passphrase', (text) => (text ? undefined : 'Type it, or press Escape.')),
    async fresh() {
      const chosen = await prompts.secret('Choose a passphrase', longEnough);
      return prompts.secret('Type it again', (text) => (text === chosen ? undefined : 'The two differ.'));
    },
  };
}

/** Each passphrase is the next line of stdin. */
export function pipedPassphrases(): Passphrases {
  let lines: AsyncIterator<string, undefined> | undefined;
  const next = async (which: string): Promise<string> => {
    lines ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
    const { value } = await holdingStdin(lines.next());
    if (!value) throw badUsage(`--passphrase-stdin expects ${which} on a line of stdin, and found none.`);
    return value;
  };
  return { canRetry: false, existing: () => next('the passphrase'), fresh: () => next('the new passphrase') };
}

/** A writer that leaves the pipe open must not keep the command alive once the line is read. */
async function holdingStdin<Result>(reading: Promise<Result>): Promise<Result> {
  // A file has neither method, and needs neither.
  const stdin: Partial<Pick<NodeJS.ReadStream, 'ref' | 'unref'>> = process.stdin;
  stdin.ref?.();
  return reading.finally(() => stdin.unref?.());
}

export function knownPassphrase(passphrase: string): Passphrases {
  const give = (): Promise<string> => Promise.resolve(passphrase);
  return { canRetry: false, existing: give, fresh: give };
}

export function noPassphrases(): Passphrases {
  const message =
    'This is a human decision, and there is no terminal to ask on. ' +
    'Run it in a terminal, or pass --passphrase-stdin and give the passphrase on stdin.';
  const refuse = (): Promise<string> => Promise.reject(new PraxisError('HUMAN_REQUIRED', message));
  return { canRetry: false, existing: refuse, fresh: refuse };
}
