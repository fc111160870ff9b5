// A human's word on whether an uncertain effect happened.

import { textOf } from '../../workflow/evaluate.ts';
import type { Evidence } from '../../workflow/job.ts';
import { schemaProblem } from '../../workflow/json-schema.ts';
import type { TaskStep } from '../../workflow/plan.ts';
import type { Decimal, Json } from '../../workflow/vocabulary.ts';
import { withoutFinalFigure } from '../decide/reports.ts';
import type { Event } from '../events.ts';
import { figuresOf } from '../ledger.ts';
import type { TaskState } from '../state.ts';
import { holdOf } from '../tree.ts';
import { sectionsOf } from './held.ts';
import { release, restoreHold, stepAhead } from './restore.ts';
import { liveRoot, Refusal, target, type CommandContext, type Review, type Ruling } from './ruling.ts';

interface Reconcile {
  workOrderId: string;
  steps: string[];
  applied: boolean;
  note: string;
  output?: Json;
  spent?: Decimal;
}

/** What one named step adds to the ruling. */
interface Finding {
  events: Event[];
  holdId: string;
  sections: Review['sections'];
}

export function reconcile(context: CommandContext, command: Reconcile): Ruling {
  const { steps, applied, spent } = command;
  if (steps.length === 0) return release(context, command);
  if (spent !== undefined)
    throw new Refusal(
      'INVALID_INPUT',
      '--spent belongs to a restored work order as a whole. Name no step with it.',
    );
  const findings = [...new Set(steps)].map(
    (step) => doneAfterBackup(context, command, step) ?? unknownEffect(context, command, step),
  );
  const byHold = new Map(findings.map(({ holdId, sections }) => [holdId, sections]));
  const what = `${steps.join(', ')} as ${applied ? 'applied' : 'not applied'}`;
  return {
    events: findings.flatMap(({ events }) => events),
    message: `Recorded ${what}.`,
    review: {
      title: `Record ${what}? ${applied ? 'It then counts as done.' : 'It may then run again.'}`,
      subject: [...byHold.keys()].join(' '),
      sections: [...byHold.values()].flat(),
    },
  };
}

function doneAfterBackup(context: CommandContext, command: Reconcile, name: string): Finding | undefined {
  const { workOrderId, applied, note, output } = command;
  const hold = applied ? restoreHold(context) : undefined;
  const node = context.tree.nodes.get(liveRoot(context, command).path + name);
  if (!hold || node?.task?.uncertain) return undefined;
  const { path, step } = stepAhead(context, { workOrderId, step: name });
  const evidence = appliedEvidence(path, step, output);
  return {
    events: [{ type: 'restore.applied', path, by: context.actor.name, note, evidence }],
    holdId: hold.id,
    sections: [{ heading: 'RESTORED', text: hold.message }],
  };
}

function unknownEffect(context: CommandContext, command: Reconcile, step: string): Finding {
  const { workOrderId, applied, note, output } = command;
  const node = target(context, { workOrderId, step });
  const hold = holdOf(node, 'UNKNOWN_EFFECT');
  if (!hold)
    throw new Refusal(
      'WRONG_STATE',
      `${step} has no unknown effect. "praxis why ${workOrderId}" says what is held.`,
    );
  if (node.phase === 'running')
    throw new Refusal(
      'WRONG_STATE',
      `The check of ${step} is still running. "praxis wait ${workOrderId}" waits for it.`,
    );
  const { path, task } = node;
  const attempt = task!.uncertain!;
  const by = context.actor.name;
  const charge = figuresOf(withoutFinalFigure(attempt, attempt.used));
  const evidence = applied ? appliedEvidence(path, node.step as TaskStep, output, task!.check) : undefined;
  return {
    events: [
      { type: 'attempt.reconciled', step: path, attemptId: attempt.id, applied, by, note, charge, evidence },
      { type: 'hold.resolved', holdId: hold.id, by },
    ],
    holdId: hold.id,
    sections: sectionsOf(node, hold),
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
  // Without a schema a command gives text, whatever that text looks like.
  const output = kind === 'run' && schema === undefined && given !== undefined ? textOf(given) : given;
  return { output: found ? found.output : output, stored: found?.stored, exitCode };
}
