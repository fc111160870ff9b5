import { hash } from 'node:crypto';
import { unplaced } from './compiler/basics.ts';
import type { Build } from './compiler/scope.ts';
import { Findings } from './compiler/site.ts';
import { Sources } from './compiler/sources.ts';
import { compileWorkflow } from './compiler/steps.ts';
import { digestOf } from './digest.ts';
import type { Definition, Plan, Schedule, ScheduleStep, WorkflowPlan } from './plan.ts';
import type { Json, Limits } from './vocabulary.ts';

/** Trusts nothing in the definition. Throws a `WorkflowError` with the problems that it finds. */
export function compile(definition: Definition): Plan {
  return compilePlan(definition, false);
}

/** The compiler writes keys in a fixed order, so a large plan is spared the slower canonical form. */
export function planDigest(plan: Plan): string {
  return hash('sha256', JSON.stringify(plan));
}

/** The plan of a standing work order, whose children are the ticks. `limits` are for all ticks together. */
export function standingPlan(
  definition: Definition,
  inputs: Record<string, Json>,
  schedule: Schedule,
  limits: Limits,
): Plan {
  const plan = compilePlan(definition, true);
  const child = plan.workflow;
  const tick: ScheduleStep = {
    ...unplaced('tick'),
    kind: 'schedule',
    schedule,
    body: { ...unplaced(''), kind: 'workflow', child, with: { literal: inputs }, required: false },
  };
  const workflow: WorkflowPlan = {
    name: child.name,
    ...(child.description && { description: child.description }),
    inputs: {},
    limits,
    runLimits: {},
    restart: 'auto',
    protect: child.protect,
    contractDigest: digestOf({ limits, tick: child.contractDigest }),
    body: { ...unplaced(''), kind: 'branch', steps: [tick], workspace: { type: 'directory' } },
  };
  return { ...plan, workflow };
}

function compilePlan(definition: Definition, scheduled: boolean): Plan {
  const findings = new Findings();
  const sources = new Sources(definition, findings);
  const { written, survey } = sources.entry;
  const build: Build = {
    sources,
    confined: survey.hasAgent || survey.asksForSandbox,
    needsRepository: false,
    credentials: new Set(),
    modules: new Map(),
    moduleDigests: new Map(),
  };
  const workspace = written.workspace ?? (scheduled || survey.writesHere ? 'branch' : 'directory');
  const workflow = compileWorkflow(sources.entry, build, workspace);
  findings.throwIfAny();
  const modules = Object.fromEntries(build.modules);
  return {
    format: 1,
    workflow,
    confined: build.confined,
    needsRepository: build.needsRepository,
    credentials: [...build.credentials].sort(),
    modules,
    modulesDigest: digestOf(modules),
  };
}
