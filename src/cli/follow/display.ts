import type { Work } from '../../client/work.ts';
import type { Status } from '../../protocol/views.ts';
import { wholeStatus, type Context } from '../context.ts';
import type { Person } from '../decide/person.ts';
import { Abandoned } from '../failure.ts';
import { onInterrupt } from '../interrupt.ts';

export interface DisplayOptions {
  /** This command started the work order, so all of its history is news. */
  fromStart: boolean;
  /** Who is asked for decisions in place, if they can be asked. */
  person?: Person;
}

/** Shows a work order while it moves. */
export interface Display {
  /** Resolves once the work order is settled and nothing is left to ask. Rejects when `signal` aborts. */
  follow(signal: AbortSignal): Promise<Status>;
  /** A remark that stays on the screen. */
  note(text: string): void;
}

export async function openDisplay(context: Context, work: Work, options: DisplayOptions): Promise<Display> {
  if (context.json) {
    return { follow: async (signal) => wholeStatus(work, await work.wait({ signal })), note: () => {} };
  }
  if (process.stdout.isTTY && process.env.TERM !== 'dumb') {
    const { LiveDisplay } = await import('./live.ts');
    return new LiveDisplay(context.praxis, work, options.person);
  }
  const { PlainDisplay } = await import('./plain.ts');
  return new PlainDisplay(context.praxis, work, options.fromStart);
}

/** Runs `task` with a signal that Ctrl-C aborts. A second Ctrl-C ends the process as usual. */
export async function interruptible<Result>(task: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const release = onInterrupt(() => controller.abort());
  try {
    return await task(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? new Abandoned(true) : error;
  } finally {
    release();
  }
}
