import { isCovered, withoutIndices } from '../../workflow/step-path.ts';
import type { Event, Leave } from '../events.ts';
import { currentRun } from '../tree.ts';
import { change, propose } from './changes.ts';
import { cancel, pause, resume, signal, unschedule } from './control.ts';
import { answer, approve, reject } from './gates.ts';
import { limit } from './limit.ts';
import { invalidate, rerun, start } from './orders.ts';
import { reconcile } from './reconcile.ts';
import { retry } from './retry.ts';
import { Refusal, type CommandContext, type Review, type Ruling } from './ruling.ts';

const rules = {
  start,
  rerun,
  invalidate,
  pause,
  resume,
  cancel,
  unschedule,
  signal,
  retry,
  reconcile,
  approve,
  reject,
  answer,
  limit,
  change,
  propose,
};

type Rules = typeof rules;
export type Command = { [Type in keyof Rules]: { type: Type } & Parameters<Rules[Type]>[1] }[keyof Rules];

function rule(context: CommandContext, command: Command): Ruling {
  return (rules[command.type] as (context: CommandContext, command: Command) => Ruling)(context, command);
}

/** What a human must be shown in order to give this command, or undefined if it needs none. */
export function reviewOf(context: CommandContext, command: Command): Review | undefined {
  return rule(context, command).review;
}

export function requireApprover({ approvers, step }: Review, name: string): void {
  if (!approvers || approvers.includes(name)) return;
  const message = `Only ${approvers.join(' or ')} may decide ${step}, not ${name}. Name that user with --as, or invite one with "praxis user invite".`;
  throw new Refusal('NOT_AN_APPROVER', message);
}

/** A new run carries its own yes, and so does the retry of one step, which says nothing of its other passes. */
function leaveOf(
  { tree }: CommandContext,
  command: Command,
  { events, review }: Ruling,
  repeats: string[],
): Leave | undefined {
  const isForOneStep = events.some((event) => event.type === 'hold.resolved' && event.mayRepeat);
  if (repeats.length === 0 || isForOneStep || command.type === 'start' || command.type === 'rerun')
    return undefined;
  const { path } = currentRun(tree.orders.get(command.workOrderId)!).root;
  return {
    steps: repeats.map((name) => withoutIndices(path) + name),
    within: /^.*\]/.exec(path + (review!.step ?? ''))?.[0],
  };
}

/** The events that a command leads to. Throws a `Refusal` if it may not be given. */
export function decide(context: CommandContext, command: Command): { events: Event[]; message: string } {
  const ruling = rule(context, command);
  const { events, message, review } = ruling;
  if (!review) return { events, message };
  const { name, human } = context.actor;
  if (!human) {
    throw new Refusal(
      'HUMAN_REQUIRED',
      `${review.title} That is a human's decision: answer a challenge with a passphrase.`,
    );
  }
  requireApprover(review, name);
  const agreed = ('repeat' in command && command.repeat) || [];
  const repeats =
    command.type === (review.repeatsIfApproved ? 'reject' : 'approve') ? [] : (review.repeats ?? []);
  const unconfirmed = repeats.filter((path) => !isCovered(path, agreed));
  if (unconfirmed.length > 0) {
    const flags = unconfirmed.map((path) => `--repeat ${path}`).join(' ');
    const message = `This runs ${unconfirmed.join(', ')} again, with outside effects that have already happened once. To agree, add: ${flags}`;
    throw new Refusal('REPEAT_UNCONFIRMED', message);
  }
  const { method, via, challengeId, materialDigest } = human;
  const decided: Event = {
    type: 'human.decided',
    by: name,
    command: command.type,
    method,
    via,
    challengeId,
    materialDigest,
    repeats: leaveOf(context, command, ruling, repeats),
  };
  return { events: [decided, ...events], message };
}
