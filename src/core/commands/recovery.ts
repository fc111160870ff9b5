// The commands that move a held step.

import { schemaProblem } from '../../workflow/json-schema.ts';
import type { Evidence } from '../../workflow/job.ts';
import type { TaskStep } from '../../workflow/plan.ts';
import type { Decimal, Json } from '../../workflow/vocabulary.ts';
import { withoutFinalFigure } from '../decide/reports.ts';
import { childRun } from '../decide/start.ts';
import type { Event } from '../events.ts';
import { figuresOf } from '../ledger.ts';
import { withoutIndices } from '../names.ts';
import type { Hold, Node, TaskState } from '../state.ts';
import { currentRun, effectOf } from '../tree.ts';
import { LOOK_AGAIN } from './control.ts';
import { release, restoreHold, stepAhead } from './restore.ts';
import {
  liveRoot,
  Refusal,
  repeatsIn,
  target,
  type CommandContext,
  type OnOrder,
  type Review,
  type Ruling,
} from './ruling.ts';

/** A `check` exits with this to say that the effect did not happen. */
const NOT_APPLIED = 10;

export function evidenceOf({
  check,
}: TaskState): { verdict: 'applied' | 'not-applied' | 'unknown'; log: string } | undefined {
  if (check === undefined || check === 'due') return undefined;
  const verdict =
    check.end === 'succeeded' ? 'applied' : check.exitCode === NOT_APPLIED ? 'not-applied' : 'unknown';
  return { verdict, log: check.log || ('message' in check ? check.message : '') };
}

interface Retry extends OnOrder {
  step: string;
  passes?: number;
  fromReserve?: boolean;
  repeat?: string[];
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
      events: [resolved],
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
  return {
    events: [resolved, { type: 'steps.reset', step: node.path, steps: [node.path] }],
    message,
    review: afresh,
  };
}

function sectionsOf(node: Node, hold: Hold): Review['sections'] {
  const { step, task } = node;
  const evidence = task && evidenceOf(task);
  const sections = [
    { heading: `${node.path}: ${hold.reason}`, text: hold.message },
    { heading: 'Command', text: 'command' in step ? step.command : '' },
    { heading: 'What it printed last', text: task?.last?.result.log ?? '' },
    { heading: 'Its check', text: evidence ? `${evidence.verdict}\n${evidence.log}`.trim() : '' },
  ];
  return sections.filter(({ text }) => text);
}

interface Reconcile {
  workOrderId: string;
  steps: string[];
  applied: boolean;
  note: string;
  output?: Json;
  spent?: Decimal;
}

export function reconcile(context: CommandContext, command: Reconcile): Ruling {
  const { workOrderId, applied, note } = command;
  const by = context.actor.name;
  if (command.steps.length === 0) return release(context, command);
  if (command.spent !== undefined)
    throw new Refusal(
      'INVALID_INPUT',
      '--spent belongs to a restored work order as a whole. Name no step with it.',
    );
  const named = new Set(command.steps);
  const restored = applied ? restoreHold(context) : undefined;
  const { path: prefix } = liveRoot(context, command);
  const isAhead = (step: string): boolean =>
    !!restored && !context.tree.nodes.get(prefix + step)?.task?.uncertain;
  const ahead = [...named].filter(isAhead).map((name): Event => {
    const { path, step } = stepAhead(context, { workOrderId, step: name });
    return { type: 'restore.applied', path, by, note, evidence: appliedEvidence(path, step, command.output) };
  });
  const cases = [...named]
    .filter((step) => !isAhead(step))
    .map((step) => {
      const node = target(context, { workOrderId, step });
      const hold = node.holds?.values().find(({ reason }) => reason === 'UNKNOWN_EFFECT');
      if (!hold)
        throw new Refusal(
          'WRONG_STATE',
          `${step} has no unknown effect. "praxis why ${workOrderId}" says what is held.`,
        );
      if (node.phase === 'running') {
        throw new Refusal(
          'WRONG_STATE',
          `The check of ${step} is still running. "praxis wait ${workOrderId}" waits for it.`,
        );
      }
      return { node, hold };
    });
  const events = cases.flatMap(({ node, hold }): Event[] => {
    const attempt = node.task!.uncertain!;
    const charge = figuresOf(withoutFinalFigure(attempt, attempt.used));
    const evidence = applied
      ? appliedEvidence(node.path, node.step as TaskStep, command.output, node.task!.check)
      : undefined;
    return [
      {
        type: 'attempt.reconciled',
        step: node.path,
        attemptId: attempt.id,
        applied,
        by,
        note,
        charge,
        evidence,
      },
      { type: 'hold.resolved', holdId: hold.id, by },
    ];
  });
  const what = `${command.steps.join(', ')} as ${applied ? 'applied' : 'not applied'}`;
  const title = `Record ${what}? ${applied ? 'It then counts as done.' : 'It may then run again.'}`;
  const sections = cases.flatMap(({ node, hold }) => sectionsOf(node, hold));
  const holds = cases.map(({ hold }) => hold);
  if (ahead.length > 0) {
    holds.push(restored!);
    sections.push({ heading: 'RESTORED', text: restored!.message });
  }
  return {
    events: [...events, ...ahead],
    message: `Recorded ${what}.`,
    review: { title, subject: holds.map(({ id }) => id).join(' '), sections },
  };
}

function appliedEvidence(
  path: string,
  { kind, schema }: TaskStep,
  given: Json | undefined,
  check?: TaskState['check'],
): Evidence {
  const found =
    given === undefined && typeof check === 'object' && check.end === 'succeeded' ? check : undefined;
  const exitCode = kind === 'run' ? 0 : undefined;
  const problem = !found && schema !== undefined && schemaProblem(schema, given ?? null);
  if (problem)
    throw new Refusal(
      'INVALID_INPUT',
      `${path} needs an output that fits its schema (${problem}). Give it with --output.`,
    );
  return { output: found ? found.output : given, stored: found?.stored, exitCode };
}
