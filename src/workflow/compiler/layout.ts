// Puts the engine's own steps around the written ones, and links them all by position.

import type { Step, TaskStep, WorkspacePlan } from '../plan.ts';
import { unplaced } from './basics.ts';
import type { Scope } from './scope.ts';
import type { Site } from './site.ts';
import { compileTask, type TaskDraft } from './tasks.ts';

/** Written steps, whose `needs` and `redo` count from the first of them. */
export interface Body {
  steps: Step[];
  /** By the position of the step that each summarises. */
  summaries: Map<number, TaskStep>;
}

/** `after` holds stages: they run one after another, and the steps of a stage side by side. */
export interface EngineSteps {
  before: Step[];
  after: Step[][];
}

function engineTask(id: string, draft: Omit<TaskDraft, 'basics'>, scope: Scope, site: Site): TaskStep {
  return compileTask({ basics: unplaced(id, id === '@result' ? 'always' : 'all'), ...draft }, scope, site);
}

export function cloneStep(workspace: WorkspacePlan, scope: Scope, site: Site): Step {
  scope.build.needsRepository = true;
  return engineTask(
    '@workspace',
    { work: { kind: 'clone' }, settings: { effect: 'workspace' }, context: workspace },
    scope,
    site,
  );
}

export function setupSteps(scope: Scope, site: Site): Step[] {
  const command = scope.source.written.setup;
  if (command === undefined) return [];
  const settings = { network: true, effect: 'idempotent' } as const;
  return [engineTask('@setup', { work: { kind: 'run', command, env: {} }, settings }, scope, site)];
}

export function resultStep(scope: Scope, site: Site): Step {
  return engineTask('@result', { work: { kind: 'result' }, settings: { effect: 'workspace' } }, scope, site);
}

/** The checks, and then the human where one may be needed. */
export function acceptanceStages(scope: Scope, site: Site): Step[][] {
  const { accept = {}, setup } = scope.source.written;
  const checks = Object.entries(accept.checks ?? {}).map(([name, command]) => {
    const work = { kind: 'verify', command, ...(setup && { setup }) } as const;
    return engineTask(`@accept.${name}`, { work, settings: { effect: 'idempotent' } }, scope, site);
  });
  if (accept.by === 'checks' && checks.length === 0) {
    site
      .at('accept', 'by')
      .report('`by: checks` needs a check. Add one, such as `checks: { tests: npm test }`.');
  }
  const when = accept.by === 'human' ? 'always' : !accept.by && scope.source.survey.hasWriter && 'unseen';
  const decision: Step[] = when ? [{ ...unplaced('@accept'), kind: 'accept', when }] : [];
  return [checks, decision].filter((stage) => stage.length > 0);
}

export function layOut({ steps: written, summaries }: Body, { before, after }: EngineSteps): Step[] {
  const offset = before.length;
  before.forEach((step, position) => (step.after = position > 0 ? [position - 1] : []));
  const steps = [...before, ...written];

  const summaryOf = new Map<number, number>();
  for (const [position, summary] of summaries) {
    summaryOf.set(position + offset, steps.length);
    steps.push(Object.assign(summary, { needs: [position + offset], summarizes: position + offset }));
  }
  for (const step of written) {
    step.needs = step.needs.map((need) => need + offset);
    if (step.kind === 'approve' && step.redo !== undefined) step.redo += offset;
    if (step.needs.length === 0 && offset > 0) step.after = [offset - 1];
    else if (summaryOf.size > 0) step.after = step.needs.flatMap((need) => summaryOf.get(need) ?? []);
  }
  steps.forEach((_, position) => link(steps, position));

  let ends = [...steps.keys()].filter((position) => steps[position]!.dependents.length === 0);
  for (const stage of after) {
    const previous = ends;
    ends = stage.map((step) => steps.push(Object.assign(step, { after: [...previous] })) - 1);
    for (const position of ends) link(steps, position);
  }
  return steps;
}

function link(steps: Step[], position: number): void {
  const { needs, after } = steps[position]!;
  for (const earlier of needs) steps[earlier]!.dependents.push(position);
  for (const earlier of after) steps[earlier]!.dependents.push(position);
}
