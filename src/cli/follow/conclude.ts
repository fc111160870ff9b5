import { quote } from 'shlex';
import type { Work } from '../../client/work.ts';
import { hasCode } from '../../protocol/errors.ts';
import type { Status } from '../../protocol/views.ts';
import { wholeStatus, type Context } from '../context.ts';
import { Abandoned } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { commandLines, renderExplanation } from '../render/work-order.ts';
import { readable } from '../text/escape.ts';
import { paragraphs } from '../text/layout.ts';
import { interruptible, openDisplay, type DisplayOptions } from './display.ts';

/** Shows a work order until it ends or needs a human, and says what moves it on. Ctrl-C pauses it. */
export async function followToOutcome(
  context: Context,
  work: Work,
  options: DisplayOptions,
): Promise<Outcome> {
  try {
    const status = await interruptible(async (signal) =>
      (await openDisplay(context, work, options)).follow(signal),
    );
    return await explained(context, status);
  } catch (error) {
    if (!(error instanceof Abandoned)) throw error;
    return pause(context, work);
  }
}

async function explained({ praxis, json }: Context, status: Status): Promise<Outcome> {
  const exitCode = exitCodeOf(status);
  if (json || exitCode === EXIT.done)
    return { json: status, exitCode, text: () => (praxis.url ? '' : takingIt(status)) };
  const why = await praxis.query({ type: 'why', workOrderId: status.workOrderId });
  const lacksSecret = praxis.url && status.holds.some(({ reason }) => reason === 'CREDENTIAL_REQUIRED');
  const lending = lacksSecret && 'A server gets a variable of yours only if you add --lend NAME.';
  return { json: status, exitCode, text: () => `\n${paragraphs(renderExplanation(why), lending)}` };
}

/** Squashed, since the branch has a checkpoint for each pass of an agent. */
function takingIt({ workOrderId, workspace, acceptance }: Status): string {
  if (!workspace?.branch) return '';
  if (workspace.base !== undefined && acceptance?.commit === workspace.base) return 'It changed no file.';
  return commandLines([
    `praxis diff ${workOrderId}`,
    `git merge --squash ${quote(workspace.branch)} && git commit`,
  ]);
}

function exitCodeOf({ disposition, run }: Status): number {
  if (disposition === 'COMPLETED') return EXIT.done;
  return ['FAILED', 'CANCELED', 'IMPORTED'].includes(run.state) ? EXIT.refused : EXIT.waiting;
}

async function pause(context: Context, work: Work): Promise<Outcome> {
  try {
    const { message } = await work.pause();
    const onward = commandLines([`praxis resume ${work.id} && praxis wait ${work.id}`]);
    const text = (): string => `\n${readable(message)}\nTo go on:\n${onward}`;
    return { json: await wholeStatus(work), text, exitCode: EXIT.waiting };
  } catch (error) {
    // It ended, or was paused, just as the key was pressed; or this caller may only watch.
    if (!hasCode(error, 'WRONG_STATE', 'FORBIDDEN')) throw error;
    return explained(context, await wholeStatus(work));
  }
}
