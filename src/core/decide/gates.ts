// What follows from a human's decision at a gate.

import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import type { Node } from '../state.ts';
import { downstream, sibling } from '../tree.ts';
import { end, fail } from './endings.ts';

/** The steps that a rejection of this gate would send back, the gate among them. */
export function redoneBy(gate: Node): Node[] {
  const { step } = gate;
  return step.kind === 'approve' && step.redo !== undefined ? downstream(sibling(gate, step.redo)) : [];
}

/** It was rejected, and waits for the work that it sends back to settle. Nothing but its branch's end stops that. */
export function isRedoing(node: Node): boolean {
  return node.phase === 'judging' && node.gate?.decision?.verdict === 'rejected';
}

export function judgeDecision(context: Context, node: Node): Event[] {
  const { verdict, by, note = '', value = null } = node.gate!.decision!;
  if (verdict !== 'rejected') {
    if (node.task) return [{ type: 'step.requeued', step: node.path, why: verdict }];
    const output = verdict === 'answered' ? value : { by, note };
    return end(node, 'succeeded', undefined, { evidence: { output } });
  }
  const redone = redoneBy(node);
  if (redone.length === 0)
    return fail(context, node, { kind: 'rejected', message: `rejected by ${by}: ${note}` });
  const others = redone.filter((step) => step !== node && step.phase !== 'ended');
  if (others.every(({ phase }) => phase === 'pending')) {
    return [{ type: 'steps.reset', step: node.path, steps: redone.map(({ path }) => path), feedback: note }];
  }
  // Work that rests on what was rejected settles first, so that two versions of it never run side by side.
  const stopping = {
    outcome: 'redo',
    error: { kind: 'canceled', message: `${node.path} was rejected` },
  } as const;
  return others
    .filter((step) => !step.stopping && !isRedoing(step))
    .map(({ path }) => ({ type: 'step.stopping', step: path, stopping }));
}
