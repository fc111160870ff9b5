import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Abandoned } from '../failure.ts';

const CTRL_C = '\u0003';
/** Longer than the gap between the repeats of a key that is held down. */
const QUIET_MS = 50;

/** Throws away what has been typed so far, since its author had not seen the question that comes next. */
export async function discardTypeAhead(): Promise<void> {
  const { stdin } = process;
  let typed = '';
  const hear = (keys: Buffer | string): void => void (typed += keys.toString());
  // Only raw mode hands over a line that is not finished.
  stdin.setRawMode(true).on('data', hear).resume();
  try {
    do {
      typed = '';
      await sleep(QUIET_MS);
      // On a busy machine the timer can come before the first read.
      await nextTurn();
      if (typed.includes(CTRL_C)) throw new Abandoned(true);
    } while (typed);
  } finally {
    stdin.off('data', hear).pause().setRawMode(false);
  }
}
