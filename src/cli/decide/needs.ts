// Puts an open gate or hold to the person at the terminal. `run`, `wait` and `inbox` share this.

import { text as streamText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../../client/client.ts';
import type { Command, CommandResult } from '../../protocol/commands.ts';
import { hasCode, PraxisError } from '../../protocol/errors.ts';
import { EXPLAINED_BY_LOG } from '../../protocol/remedies.ts';
import type { GateView, HoldView, WorkOrderView } from '../../protocol/views.ts';
import { Abandoned } from '../failure.ts';
import { oneLine, readable } from '../text/escape.ts';
import { addressed } from '../text/hints.ts';
import { indent, lines } from '../text/layout.ts';
import { bold, dim, green, red } from '../text/style.ts';
import { answerValue } from '../values.ts';
import { sendOrDecide, takeDecision } from './decision.ts';
import type { Person } from './person.ts';
import { parsesWith, required, type Prompts } from './prompts.ts';
import { remediesFor } from './remedies.ts';

export type Need = { id: string } & ({ gate: GateView } | { hold: HoldView });

interface Asking {
  praxis: Praxis;
  person: Person;
  prompts: Prompts;
  order: WorkOrderView;
}

const LATER = { value: 'later', label: 'Later', hint: 'it keeps waiting' } as const;
const RECHECK_MS = 1000;
const LOG_LINES = 15;
const LOG_BYTES = 4096;

export function needsOf({ gates, holds }: WorkOrderView): Need[] {
  return [
    ...gates.map((gate) => ({ id: gate.waitId, gate })),
    ...holds.map((hold) => ({ id: hold.holdId, hold })),
  ];
}

/** True if the person decided it. Ctrl-C is thrown on, as `Abandoned`. */
export async function offer(
  praxis: Praxis,
  person: Person,
  order: WorkOrderView,
  need: Need,
): Promise<boolean> {
  const asking: Asking = { praxis, person, prompts: person.prompts!, order };
  const over = new AbortController();
  const withdrawal = (asking.prompts.withdrawal = withdrawnWhenGone(asking, need, over.signal));
  try {
    const result = await untilAcceptable(asking, need);
    person.tell(`\n${green('✓')} ${addressed(readable(result.message))}\n`);
    return true;
  } catch (error) {
    if (error instanceof PraxisError) person.tell(`\n${red('✗')} ${addressed(readable(error.message))}\n`);
    else if (!(error instanceof Abandoned) || error.interrupted) throw error;
    else person.tell(`\n${dim(withdrawal.aborted ? 'That was settled elsewhere.' : 'Left for later.')}\n`);
    return false;
  } finally {
    over.abort();
    asking.prompts.withdrawal = undefined;
  }
}

/** A value that was refused can be typed again. Other refusals would only come back. */
async function untilAcceptable(asking: Asking, need: Need): Promise<CommandResult> {
  for (;;) {
    try {
      return await ('gate' in need ? offerGate(asking, need.gate) : offerHold(asking, need.hold));
    } catch (error) {
      if (!hasCode(error, 'LIMIT_TOO_LOW', 'INVALID_INPUT')) throw error;
      asking.person.tell(`\n${red('✗')} ${readable(error.message)}\n`);
    }
  }
}

/** Someone may decide it in another terminal while the question stands in this one. */
function withdrawnWhenGone({ praxis, order }: Asking, need: Need, signal: AbortSignal): AbortSignal {
  const withdrawal = new AbortController();
  const watch = async (): Promise<void> => {
    for (let now = order; needsOf(now).some(({ id }) => id === need.id);) {
      await sleep(RECHECK_MS, undefined, { signal });
      now = await praxis.query({ type: 'status', workOrderId: order.workOrderId, limit: 1 }, signal);
    }
    withdrawal.abort();
  };
  // If the watch fails the question merely stays, and the decision itself reports the trouble.
  watch().catch(() => {});
  return withdrawal.signal;
}

async function offerGate(asking: Asking, gate: GateView): Promise<CommandResult> {
  if (gate.kind === 'ask') return offerQuestion(asking, gate);
  const { praxis, person, prompts, order } = asking;
  const target = { workOrderId: order.workOrderId, step: gate.step };
  const choose = async (): Promise<Command> => {
    const decisions = [
      { value: 'approve', label: 'Approve' },
      { value: 'note', label: 'Approve with a note' },
      { value: 'reject', label: 'Reject' },
    ] as const;
    // With no passphrase to type, a stray Enter must not approve.
    const verdict = await prompts.choose(
      'Your decision',
      [...decisions, LATER],
      person.verified ? 'later' : 'approve',
    );
    if (verdict === 'later') throw new Abandoned(false);
    if (verdict === 'reject')
      return { type: 'reject', ...target, reason: await prompts.text('Why?', required) };
    return {
      type: 'approve',
      ...target,
      note: verdict === 'note' ? await prompts.text('Note', required) : undefined,
    };
  };
  return takeDecision(praxis, person, { command: { type: 'approve', ...target }, choose });
}

function offerQuestion({ praxis, person, prompts, order }: Asking, gate: GateView): Promise<CommandResult> {
  const command = { type: 'answer', workOrderId: order.workOrderId, step: gate.step, value: null } as const;
  return takeDecision(praxis, person, {
    command,
    async choose({ schema }) {
      const choice = await prompts.choose('What now?', [{ value: 'answer', label: 'Answer' }, LATER]);
      if (choice === 'later') throw new Abandoned(false);
      const fits = parsesWith((text) => answerValue(schema, text));
      const text = await prompts.text('Your answer', (typed) => required(typed) ?? fits(typed));
      return { ...command, value: answerValue(schema, text) };
    },
  });
}

async function offerHold(asking: Asking, hold: HoldView): Promise<CommandResult> {
  const { praxis, person, prompts, order } = asking;
  const title = `${red('■')} ${bold(oneLine(hold.step ?? order.name))} is held: ${hold.reason}`;
  const verdict = hold.evidence && `Its check says: ${hold.evidence.verdict}`;
  const printed = readable(hold.evidence?.log ?? (await lastWords(asking, hold))).trimEnd();
  const quoted = printed && indent(printed.split('\n').slice(-LOG_LINES).join('\n'), dim('│ '));
  person.tell(lines(title, indent(lines(readable(hold.message).trim(), verdict, quoted))));
  const remedies = remediesFor(order, hold, prompts);
  const choices = remedies.map(({ label }) => ({ value: label, label }));
  const picked = await prompts.choose('What now?', [...choices, LATER], 'later');
  const remedy = remedies.find(({ label }) => label === picked);
  if (!remedy) throw new Abandoned(false);
  return sendOrDecide(praxis, () => Promise.resolve(person), { command: await remedy.command() });
}

/** The end of the log, for the holds where that says what went wrong. */
async function lastWords({ praxis, order }: Asking, { reason, step }: HoldView): Promise<string> {
  if (step === null || !EXPLAINED_BY_LOG.includes(reason)) return '';
  const last = (await praxis.query({ type: 'logs', workOrderId: order.workOrderId, step })).logs.at(-1);
  return last ? streamText(await praxis.log(last.attemptId, Math.max(0, last.size - LOG_BYTES))) : '';
}
