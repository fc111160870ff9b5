// Pause, resume, cancel and signals: what any local program may ask.

import { advise } from '../../workflow/suggest.ts';
import type { HoldReason, Json } from '../../workflow/vocabulary.ts';
import { end, giveUp } from '../decide/endings.ts';
import { isRedoing } from '../decide/gates.ts';
import { scheduleOf } from '../decide/schedule.ts';
import { dataProblem } from '../decide/waits.ts';
import type { Event } from '../events.ts';
import { nameOf } from '../names.ts';
import type { Hold, Node } from '../state.ts';
import { contains, currentRun, isEngineStep, isPaused, stepsIn, subtree } from '../tree.ts';
import { UNCONFINED_WARNING } from './contract.ts';
import {
  liveRoot,
  openOrder,
  Refusal,
  target,
  type CommandContext,
  type OnOrder,
  type Review,
  type Ruling,
} from './ruling.ts';

const MAX_KEPT_SIGNALS = 1000;
const MAX_SIGNAL_CHARACTERS = 1_000_000;

/** Their cause lies outside the run, so looking again is all that it takes. */
export const LOOK_AGAIN: HoldReason[] = [
  'CREDENTIAL_REQUIRED',
  'SANDBOX_UNAVAILABLE',
  'WORKSPACE_MISSING',
  'ARTIFACT_MISMATCH',
];
const HUMANS_TO_RESUME: HoldReason[] = ['RESTART', 'CLOCK_UNCERTAIN'];

function unfinished(context: CommandContext, command: OnOrder): Node {
  const node = target(context, command);
  if (node.phase === 'ended')
    throw new Refusal('WRONG_STATE', `${command.step} has already ended as ${node.ending!.status}.`);
  return node;
}

export function pause(context: CommandContext, command: OnOrder): Ruling {
  const node = unfinished(context, command);
  const message = `Paused ${command.step ?? command.workOrderId}.`;
  return {
    events: node.paused ? [] : [{ type: 'step.paused', step: node.path, by: context.actor.name }],
    message,
  };
}

export function resume(context: CommandContext, command: OnOrder & { unconfined?: boolean }): Ruling {
  const { tree, actor, now } = context;
  const node = unfinished(context, command);
  const name = command.step ?? command.workOrderId;
  const holds = [...tree.holds.values()].filter((hold) => contains(node, hold.node));
  const needHuman = holds.filter(({ reason }) => HUMANS_TO_RESUME.includes(reason));
  const resolved = [...holds.filter(({ reason }) => LOOK_AGAIN.includes(reason)), ...needHuman];
  const waive = command.unconfined === true && !tree.unconfined;
  const events: Event[] = [];
  if (waive) events.push({ type: 'confinement.waived', by: actor.name });
  if (needHuman.some(({ reason }) => reason === 'CLOCK_UNCERTAIN')) {
    events.push({ type: 'clock.accepted', backMs: Math.max(0, tree.lastAt - now) });
  }
  for (const { id } of resolved) events.push({ type: 'hold.resolved', holdId: id, by: actor.name });
  for (const { paused, path, run } of subtree(node))
    if (paused && !run.end) events.push({ type: 'step.resumed', step: path, by: actor.name });
  const message = resumedMessage(
    name,
    events,
    holds.filter((hold) => !resolved.includes(hold)),
    node,
  );
  if (!waive && needHuman.length === 0) return { events, message };
  const sections: Review['sections'] = needHuman.map((hold) => ({
    heading: hold.reason,
    text: hold.message,
  }));
  if (waive) sections.push(UNCONFINED_WARNING);
  const subject = [tree.id, ...needHuman.map(({ id }) => id)].join(' ');
  return {
    events,
    message,
    review: { title: `Resume ${name}${waive ? ' without a sandbox' : ''}?`, subject, sections },
  };
}

function resumedMessage(name: string, events: Event[], remaining: Hold[], node: Node): string {
  const done = events.length > 0 ? `Resumed ${name}.` : `${name} is not paused.`;
  if (node.parent && isPaused(node.parent)) return `${done} What contains it is still paused.`;
  return remaining.length > 0
    ? `${done} It is still held: ${[...new Set(remaining.map(({ reason }) => reason))].join(', ')}.`
    : done;
}

export function cancel(context: CommandContext, command: OnOrder): Ruling {
  const { name: by, owner } = context.actor;
  const order = openOrder(context, command);
  const events: Event[] = [];
  const message = `Canceling ${command.step ?? order.id}.`;
  if (command.step === undefined) {
    if (order.cancellation) return { events, message };
    events.push({ type: 'order.canceling', workOrderId: order.id, requestedBy: by, owner });
    if (currentRun(order).end && !order.owner) {
      return {
        events: [...events, { type: 'order.closed', workOrderId: order.id, disposition: 'CANCELED' }],
        message,
      };
    }
  }
  const node =
    command.step === undefined ? (order.owner ?? currentRun(order).root) : unfinished(context, command);
  if (node.step.kind === 'schedule') {
    throw new Refusal(
      'WRONG_STATE',
      `${node.path} is the schedule itself. To end it: praxis schedule remove ${order.id}, or praxis cancel ${order.id} to stop its open ticks too.`,
    );
  }
  const error = { kind: 'canceled', message: `canceled by ${by}` } as const;
  // The engine's own steps cannot be left out. Giving up on one that is held fails what contains it.
  if (isEngineStep(node.step) && node.phase === 'held' && !node.task?.uncertain) {
    return { events: giveUp(node, node.error ?? error), message: `Gave up on ${command.step}.` };
  }
  if (isEngineStep(node.step) || isRedoing(node)) {
    const why = isRedoing(node) ? 'is already rejected' : 'is part of the contract';
    throw new Refusal(
      'WRONG_STATE',
      `${nameOf(node)} ${why}. To cancel all of it: praxis cancel ${order.id}`,
    );
  }
  events.push({ type: 'step.stopping', step: node.path, stopping: { outcome: 'cancel', error }, by });
  return { events, message };
}

export function unschedule(context: CommandContext, command: OnOrder): Ruling {
  const node = scheduleOf(liveRoot(context, command));
  if (!node) {
    throw new Refusal(
      'WRONG_STATE',
      `${command.workOrderId} is not a schedule. "praxis schedule list" shows those.`,
    );
  }
  const open = node.inside?.open ?? 0;
  const last: Event[] = node.inside
    ? [{ type: 'schedule.advanced', step: node.path }]
    : end(node, 'succeeded');
  return {
    events: node.phase === 'ended' ? [] : last,
    message: `Removed schedule ${command.workOrderId}.${open > 0 ? ` It closes once its open ticks have: praxis why ${command.workOrderId}` : ''}`,
  };
}

/** A signal releases every step that waits for it. If none does, it is kept for the next one. */
export function signal(context: CommandContext, command: OnOrder & { name: string; data?: Json }): Ruling {
  const { name, data = null, workOrderId } = command;
  const root = liveRoot(context, command);
  if (JSON.stringify(data).length > MAX_SIGNAL_CHARACTERS)
    throw new Refusal(
      'TOO_LARGE',
      `A signal's data may have ${MAX_SIGNAL_CHARACTERS} characters as JSON. Send the path of a file instead.`,
    );
  const waiting = [...context.tree.waiting].filter(
    (node) => node.awaits && 'signal' in node.awaits && node.awaits.signal === name && contains(root, node),
  );
  for (const node of waiting) {
    const problem = dataProblem(node, data);
    if (problem)
      throw new Refusal('INVALID_INPUT', `The data does not fit the schema of ${node.path}: ${problem}`);
  }
  const kept = waiting.length === 0;
  const alreadyKept = root.run.order.signals.values().reduce((count, list) => count + list.length, 0);
  if (kept && alreadyKept >= MAX_KEPT_SIGNALS) {
    throw new Refusal(
      'TOO_LARGE',
      `${workOrderId} already keeps ${MAX_KEPT_SIGNALS} signals that no step has waited for.`,
    );
  }
  return {
    events: [
      { type: 'signal.received', workOrderId, name, data, kept },
      ...waiting.flatMap((node) => end(node, 'succeeded', undefined, { evidence: { output: data } })),
    ],
    message: kept ? keptMessage(root, name) : `Delivered signal ${name}.`,
  };
}

/** A name that no step has is most likely a slip, though a change may still add such a step. */
function keptMessage(root: Node, name: string): string {
  const awaited = stepsIn(root.step)
    .flatMap((step) => (step.kind === 'wait' && step.on === 'signal' ? step.value : []))
    .toArray();
  const names = awaited.filter((part) => typeof part === 'string');
  const isComputed = awaited.length > names.length;
  if (isComputed || names.includes(name)) return `Kept signal ${name} until a step waits for it.`;
  const remedy = advise(name, new Set(names), 'Check the name and the work order.');
  return `Kept signal ${name}, but no step of the workflow waits for that name. ${remedy}`;
}
