// The ways in which a passphrase reaches the command. None of them stores it.

import { PraxisError } from '../../protocol/errors.ts';
import { badUsage } from '../failure.ts';
import type { Prompts } from './prompts.ts';

const SHORTEST_PASSPHRASE = 8;

export interface Passphrases {
  /** A wrong passphrase can be asked for again. */
  canRetry: boolean;
  existing(): Promise<string>;
  fresh(): Promise<string>;
  /** An invitation or a recovery code, which is as secret as they are. */
  code(): Promise<string>;
}

export function typedPassphrases(prompts: Prompts): Passphrases {
  const longEnough = (text: string): string | undefined =>
    text.length < SHORTEST_PASSPHRASE ? `Use at least ${SHORTEST_PASSPHRASE} characters.` : undefined;
  const typed = (text: string): string | undefined => (text ? undefined : 'Type it, or press Escape.');
  return {
    canRetry: true,
    existing: () => prompts.secret('Your passphrase', typed),
    code: () => prompts.secret('Your invitation or recovery code', typed),
    async fresh() {
      const chosen = await prompts.secret('Choose a passphrase', longEnough);
      return prompts.secret('Type it again', (text) => (text === chosen ? undefined : 'The two differ.'));
    },
  };
}

/** Shared, since a sign-in and a decision in one command read from the same stdin. */
let lines: AsyncIterator<string, undefined> | undefined;

/** `readline` would also end a line at U+2028, which a passphrase may hold. */
async function* linesOfStdin(): AsyncGenerator<string, undefined> {
  let rest = '';
  for await (const text of process.stdin.setEncoding('utf8') as AsyncIterable<string>) {
    const whole = (rest + text).split(/\r?\n/);
    rest = whole.pop()!;
    yield* whole;
  }
  yield rest;
}

/** Each passphrase is the next line of stdin. */
export function pipedPassphrases(): Passphrases {
  const next = async (which: string): Promise<string> => {
    lines ??= linesOfStdin();
    const { value } = await holdingStdin(lines.next());
    if (!value) throw badUsage(`--passphrase-stdin expects ${which} on a line of stdin, and found none.`);
    return value;
  };
  return {
    canRetry: false,
    existing: () => next('the passphrase'),
    fresh: () => next('the new passphrase'),
    code: () => next('the code'),
  };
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
  return { canRetry: false, existing: give, fresh: give, code: give };
}

export function noPassphrases(): Passphrases {
  const message =
    'This takes a human, and there is no terminal to ask on. ' +
    'Run it in a terminal, or pass --passphrase-stdin and give the passphrase on stdin.';
  const refuse = (): Promise<string> => Promise.reject(new PraxisError('HUMAN_REQUIRED', message));
  return { canRetry: false, existing: refuse, fresh: refuse, code: refuse };
}
