// Trying a held step again, and when that needs a human.

import type { TaskStep } from '../../workflow/plan.ts';
import { withoutIndices } from '../../workflow/step-path.ts';
import { childRun } from '../decide/start.ts';
import type { Event } from '../events.ts';
import { repeatsIn } from '../repeats.ts';
import type { Node } from '../state.ts';
import { currentRun, downstream, effectOf } from '../tree.ts';
import { LOOK_AGAIN } from './control.ts';
import { sectionsOf } from './held.ts';
import {
  liveRoot,
  Refusal,
  target,
  type CommandContext,
  type OnOrder,
  type Review,
  type Ruling,
} from './ruling.ts';

interface Retry extends OnOrder {
  step: string;
  passes?: number;
  fromReserve?: boolean;
  repeat?: string[];
}

/** In a folder nothing pins the files, so the checks that have passed may have seen other ones. */
function checksAgain({ step, workspace, parent }: Node): Node[] {
  if ((step.kind !== 'verify' && step.kind !== 'accept') || workspace.clone) return [];
  const passed = parent!
    .inside!.children.values()
    .filter((at) => at.step.kind === 'verify' && at.phase === 'ended');
  return [...new Set(passed.flatMap(downstream))];
}

function reset(retried: Node, nodes: Node[]): Event[] {
  if (nodes.length === 0) return [];
  return [{ type: 'steps.reset', step: retried.path, steps: nodes.map(({ path }) => path) }];
}

export function retry(context: CommandContext, command: Retry): Ruling {
  const { workOrderId, step } = command;
  const root = liveRoot(context, command);
  const left = [...context.tree.holds.values()].filter((at) => at.step === root.path + step);
  // The change that replaced the step was a human's word on running it anew, and it is admitted afresh.
  if (left.length > 0) {
    return {
      events: left.map(({ id }) => ({ type: 'hold.resolved', holdId: id, by: context.actor.name })),
      message: `Released ${step}.`,
    };
  }
  const node = target(context, command);
  const hold = node.holds?.values().find(({ brakes, held }) => !brakes || held.has(node));
  if (!hold)
    throw new Refusal('WRONG_STATE', `${step} is not held. "praxis why ${workOrderId}" says what is.`);
  const by = context.actor.name;
  const resolved: Event = { type: 'hold.resolved', holdId: hold.id, by };
  const review = (title: string, repeats?: string[]): Review => {
    return { title, subject: hold.id, step, sections: sectionsOf(node, hold), repeats };
  };
  const message = `Retrying ${step}.`;
  if (hold.reason === 'UNKNOWN_EFFECT') {
    throw new Refusal(
      'WRONG_STATE',
      `${step} may already have had its effect. Find out, then say so with "praxis reconcile".`,
    );
  }
  if (hold.reason === 'LIMIT') {
    if (
      !command.fromReserve ||
      !node.holds!.values().some(({ limit }) => limit?.scope.limits.reserve && limit.dimension === 'cost')
    ) {
      throw new Refusal(
        'WRONG_STATE',
        `${step} is held because ${hold.message}. Raise it with "praxis limit".`,
      );
    }
    return {
      events: [{ type: 'reserve.granted', step: node.path, by }],
      message,
      review: review(`Let ${step} spend the reserve?`),
    };
  }
  if (hold.reason === 'LOOP_EXHAUSTED') {
    const { passes = 1 } = command;
    const more = `${passes} more ${passes === 1 ? 'pass' : 'passes'}`;
    const events: Event[] = [{ type: 'loop.extended', step: node.path, passes }, resolved];
    return { events, message: `Gave ${step} ${more}.`, review: review(`Give ${step} ${more}?`) };
  }
  if (LOOK_AGAIN.includes(hold.reason)) return { events: [resolved], message };
  if (node.task) {
    if (!hold.node.error) {
      const repeats = [withoutIndices(step)];
      return {
        events: [{ ...resolved, mayRepeat: true }],
        message,
        review: review(`Run ${step} again?`, repeats),
      };
    }
    const external = node.attempts > 0 && effectOf(context.tree, node.step as TaskStep) === 'external';
    return {
      events: [resolved, ...reset(node, checksAgain(node))],
      message,
      review: external ? review(`Run ${step} again? It has outside effects.`) : undefined,
    };
  }
  // Starting a branch afresh also gives its loops new passes, which is not for a program to decide.
  const afresh =
    node.inside && review(`Start ${step} again from its beginning?`, repeatsIn(context.tree, [node], root));
  const child = node.inside?.child;
  if (child && !child.closure) {
    return {
      events: [resolved, childRun(context, node, child.id, currentRun(child).inputs, child)],
      message,
      review: afresh,
    };
  }
  // The acceptance comes after its checks, and so is among them.
  const checks = checksAgain(node);
  return {
    events: [resolved, ...reset(node, checks.length > 0 ? checks : [node])],
    message,
    review: afresh,
  };
}
