// The commands that steer a run. Most of the time the operator's credential is enough for them.

import { quote } from 'shlex';
import { existingWork, type Context } from '../context.ts';
import type { ProofFlags } from '../decide/decision.ts';
import type { Outcome } from '../output.ts';
import { flagValue, parseJson, parsePasses } from '../values.ts';
import { done, send } from './send.ts';

export async function pause(context: Context, id: string, step?: string): Promise<Outcome> {
  const result = await existingWork(context, id).pause(step);
  return done(result, ['Go on', `praxis resume ${id}${step ? ` ${quote(step)}` : ''}`]);
}

export async function cancel(context: Context, id: string, step?: string): Promise<Outcome> {
  return done(await existingWork(context, id).cancel(step));
}

export function resume(
  context: Context,
  workOrderId: string,
  step: string | undefined,
  flags: ProofFlags & { unconfined?: boolean },
): Promise<Outcome> {
  const { unconfined } = flags;
  return send(
    context,
    { type: 'resume', workOrderId, step, unconfined },
    flags,
    unconfined ? 'always' : 'if asked',
  );
}

export function retry(
  context: Context,
  workOrderId: string,
  step: string,
  flags: ProofFlags & { passes?: string; fromReserve?: boolean; repeat?: string[] },
): Promise<Outcome> {
  const { fromReserve, repeat } = flags;
  const passes = flagValue('--passes', flags.passes, parsePasses);
  return send(context, { type: 'retry', workOrderId, step, passes, fromReserve, repeat }, flags, 'if asked');
}

export function signal(
  context: Context,
  workOrderId: string,
  name: string,
  flags: { data?: string },
): Promise<Outcome> {
  const data = flagValue('--data', flags.data, parseJson);
  return send(context, { type: 'signal', workOrderId, name, data }, {}, 'if asked');
}
