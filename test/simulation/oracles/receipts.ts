// An acknowledged command is durable, applies once however often it is sent, and always gets the same answer.

import type { EngineRequest } from '../../../src/engine/engine.ts';
import type { CommandResult } from '../../../src/protocol/commands.ts';
import type { Entry, Oracle } from './oracle.ts';
import type { Records } from './record.ts';

/** Clients put their request's id into a run's inputs and a signal's data, and a decision names its challenge. */
function requestShownBy({ root, event, word }: Entry): unknown {
  if (event.type === 'human.decided')
    return word?.request.command.type === 'start' ? undefined : word?.request.requestId;
  if (event.type === 'change.proposed') return event.reason;
  if (event.type === 'signal.received') return event.data;
  return event.type === 'run.started' && !root.order.runId ? event.inputs.tag : undefined;
}

const LEAVE_A_MARK = new Set<EngineRequest['command']['type']>([
  'start',
  'schedule',
  'signal',
  'approve',
  'reject',
  'answer',
  'limit',
  'reconcile',
  'invalidate',
  'change',
  'replace',
]);

/** For the commands that carry no mark, the state that they ask for. */
function stateAskedFor({ command }: EngineRequest, record: Records): string | undefined {
  if (command.type !== 'pause' && command.type !== 'cancel' && command.type !== 'unschedule')
    return undefined;
  const root = record.rootOf(command.workOrderId);
  const prefix = root?.orders.get(command.workOrderId)!.prefix;
  if (command.type === 'unschedule') return `unschedule ${root?.id}`;
  if (command.type === 'cancel' && command.step === undefined) return `cancel ${command.workOrderId}`;
  return `${command.type} ${root?.id} ${prefix}${command.step ?? ''}`;
}

function stateReachedBy({ root, event }: Entry): string | undefined {
  if (event.type === 'step.paused') return `pause ${root.id} ${event.step}`;
  const givesUpChore = event.type === 'step.ended' && event.status === 'failed' && event.step.includes('@');
  if (givesUpChore || (event.type === 'step.stopping' && event.by)) return `cancel ${root.id} ${event.step}`;
  if (event.type === 'order.canceling') return `cancel ${event.workOrderId}`;
  const isLast = event.type === 'schedule.advanced' && event.next === undefined;
  const isOver = event.type === 'step.ended' && event.step === 'tick';
  return isLast || isOver ? `unschedule ${root.id}` : undefined;
}

export const receipts: Oracle = (bench) => {
  const applied = new Set<unknown>();
  const reached = new Set<string | undefined>();
  const receipted = new Set<string>();
  let lastType: string | undefined;
  const answers = new Map<string, { command: string; answer: string }>();

  function judgeAnswer(request: EngineRequest, { workOrderId, message }: CommandResult): void {
    const { requestId, command } = request;
    const asked = stateAskedFor(request, bench.record);
    const isMissing =
      (command.type === 'propose' && !applied.has(command.reason)) ||
      (LEAVE_A_MARK.has(command.type) && !applied.has(requestId)) ||
      (asked && !reached.has(asked));
    if (isMissing || !receipted.has(requestId))
      bench.object(`${command.type} ${requestId} was acknowledged, but is not durable`);
    const now = { command: JSON.stringify(command), answer: `${workOrderId} ${message}` };
    const first = answers.get(requestId) ?? now;
    if (first.command !== now.command) bench.object(`${requestId} was acknowledged for two commands`);
    else if (first.answer !== now.answer)
      bench.object(`${requestId} got "${first.answer}", then "${now.answer}"`);
    answers.set(requestId, first);
  }

  return {
    journaled(entry) {
      reached.add(stateReachedBy(entry));
      const requestId = requestShownBy(entry);
      const { request } = entry.word ?? {};
      const expected = entry.event.type === 'human.decided' ? request?.expectedRevision : undefined;
      // A new coordinator's segment is recorded just before the first decision that it takes.
      if (
        expected !== undefined &&
        entry.root.position - Number(expected) > Number(lastType === 'segment.started')
      )
        bench.object(
          `${request!.requestId} expected revision ${expected}, and applied at ${entry.root.position}`,
        );
      lastType = entry.event.type;
      if (requestId && applied.has(requestId)) bench.object(`${JSON.stringify(requestId)} was applied twice`);
      applied.add(requestId);
    },

    committed(batch) {
      for (const receipt of batch.receipts) {
        const [, requestId] = JSON.parse(receipt.requestId) as [caller: string, requestId: string];
        if (receipted.has(requestId)) bench.object(`${requestId} was carried out twice`);
        receipted.add(requestId);
      }
    },

    replied(request, reply) {
      if ('result' in reply) return judgeAnswer(request, reply.result);
      const { requestId, command } = request;
      if (['UNAVAILABLE', 'REQUEST_CONFLICT', 'UNAUTHENTICATED'].includes(reply.refusal)) return;
      if (answers.get(requestId)?.command === JSON.stringify(command))
        bench.object(`${requestId} was acknowledged, and later refused with ${reply.refusal}`);
    },
  };
};
