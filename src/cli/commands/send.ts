// The shared end of the commands that send one thing to a work order.

import type { Command, CommandResult } from '../../protocol/commands.ts';
import { existingWork, type Context } from '../context.ts';
import { sendOrDecide, showOnly, takeDecision, type Decision, type ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import type { Outcome } from '../output.ts';
import { readable } from '../text/escape.ts';
import { addressed } from '../text/hints.ts';
import { lines } from '../text/layout.ts';
import { cyan } from '../text/style.ts';

type OnWorkOrder = Extract<Command, { workOrderId: string }>;

/** `human` says whether the command always needs one, or only when the coordinator says so. */
export async function send(
  context: Context,
  command: OnWorkOrder,
  flags: ProofFlags,
  human: 'always' | 'if asked',
): Promise<Outcome> {
  const { praxis } = context;
  const work = existingWork(context, command.workOrderId);
  const decision: Decision = { command, material: flags.material };
  if (flags.show) return showOnly(praxis, decision);
  const result = await (human === 'always'
    ? takeDecision(praxis, await findPerson(context, flags), decision)
    : sendOrDecide(praxis, () => findPerson(context, flags), decision));
  return done(result, command.type === 'invalidate' ? undefined : ['Follow it', `praxis wait ${work.id}`]);
}

export function done(result: CommandResult, next?: [purpose: string, command: string]): Outcome {
  // The coordinator's own message may name the next command already.
  const hint = next && !result.message.includes(next[1]) && `${next[0]}: ${cyan(addressed(next[1]))}`;
  return { json: result, text: () => lines(addressed(readable(result.message)), hint) };
}
