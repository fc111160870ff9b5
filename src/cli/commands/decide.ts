// The commands that are always a human's decision.

import { existingWork, type Context } from '../context.ts';
import type { ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import type { Outcome } from '../output.ts';
import { answerValue, flagValue, jsonOrText, parseLimit, parseLimits, type LimitFlags } from '../values.ts';
import { done, send } from './send.ts';

export async function enroll(
  context: Context,
  flags: { code?: boolean; passphraseStdin?: boolean },
): Promise<Outcome> {
  if (flags.code && !context.praxis.isInStep) return (await import('./login.ts')).redeem(context, flags);
  const person = await findPerson(context, flags);
  return done(await person.enroll());
}

export function approve(
  context: Context,
  workOrderId: string,
  step: string | undefined,
  flags: ProofFlags & { note?: string; repeat?: string[] },
): Promise<Outcome> {
  const { note, repeat } = flags;
  return send(context, { type: 'approve', workOrderId, step, note, repeat }, flags, 'always');
}

export function reject(
  context: Context,
  workOrderId: string,
  step: string | undefined,
  flags: ProofFlags & { reason: string; repeat?: string[] },
): Promise<Outcome> {
  const reason = filled('--reason', flags.reason);
  return send(context, { type: 'reject', workOrderId, step, reason, repeat: flags.repeat }, flags, 'always');
}

export async function answer(
  context: Context,
  id: string,
  step: string,
  text: string,
  flags: ProofFlags,
): Promise<Outcome> {
  const question = { type: 'answer', workOrderId: existingWork(context, id).id, step } as const;
  if (context.praxis.isInStep) return send(context, { ...question, value: text }, flags, 'always');
  // Only the question's schema tells whether 42 is a number or a text.
  const { material } = await context.praxis.challenge({ ...question, value: null });
  return send(context, { ...question, value: answerValue(material.schema, text) }, flags, 'always');
}

export function limit(
  context: Context,
  workOrderId: string,
  step: string | undefined,
  flags: ProofFlags & LimitFlags & { perRun?: boolean },
): Promise<Outcome> {
  const limits = parseLimits(flags);
  if (Object.keys(limits).length === 0) {
    throw badUsage('Name a limit to change: --cost, --tokens, --attempts, --active, --elapsed or --reserve.');
  }
  return send(context, { type: 'limit', workOrderId, step, perRun: flags.perRun, limits }, flags, 'always');
}

export function reconcile(
  context: Context,
  workOrderId: string,
  steps: string[],
  flags: ProofFlags & {
    applied?: boolean;
    notApplied?: boolean;
    note: string;
    output?: string;
    spent?: string;
  },
): Promise<Outcome> {
  if (!flags.applied && !flags.notApplied) throw badUsage('Say what happened: --applied or --not-applied.');
  const note = filled('--note', flags.note);
  const output = flags.output === undefined ? undefined : jsonOrText(flags.output);
  const applied = flags.applied === true;
  const spent = flagValue('--spent', flags.spent, (text) => parseLimit('cost', text));
  return send(
    context,
    { type: 'reconcile', workOrderId, steps, applied, note, output, spent },
    flags,
    'always',
  );
}

export function invalidate(
  context: Context,
  workOrderId: string,
  flags: ProofFlags & { reason: string },
): Promise<Outcome> {
  return send(
    context,
    { type: 'invalidate', workOrderId, reason: filled('--reason', flags.reason) },
    flags,
    'always',
  );
}

function filled(flag: string, text: string): string {
  if (!text.trim()) throw badUsage(`${flag} cannot be empty: it is recorded with the decision.`);
  return text;
}
