// Turns a blueprint into the files that a client would send.

import type { Definition } from '../../../src/workflow/plan.ts';
import type { Json } from '../../../src/workflow/vocabulary.ts';
import {
  CHECK_COMMAND,
  SECRET_NAME,
  type Blueprint,
  type Bounds,
  type BranchSpec,
  type StepSpec,
  type TaskSpec,
} from './blueprint.ts';

const ENTRY = 'main.yaml';
const MODULE = 'steps.mjs';

type Document = Record<string, unknown>;
type Documents = Record<string, Document>;

const dollars = (micros?: number): string | undefined => (micros ? (micros / 1e6).toFixed(6) : undefined);
const duration = (ms?: number): string | undefined => (ms ? `${ms}ms` : undefined);

export function definitionOf(blueprint: Blueprint): Definition {
  const documents: Documents = {};
  documents[ENTRY] = workflowOf(blueprint, documents);
  // As on the wire, which drops the keys that have no value.
  const workflows = JSON.parse(JSON.stringify(documents)) as Record<string, Json>;
  return { entry: ENTRY, workflows, files: { [MODULE]: 'export function work() {}' } };
}

/** As an agent proposes them. */
export function writtenSteps(steps: TaskSpec[]): Record<string, Json> {
  return JSON.parse(JSON.stringify(stepsOf(steps, {}))) as Record<string, Json>;
}

function limitsOf({ cost, reserve, active, elapsed, ...counts }: Bounds): Document {
  return {
    ...counts,
    cost: dollars(cost),
    reserve: dollars(reserve),
    active: duration(active),
    elapsed: duration(elapsed),
  };
}

function workflowOf(blueprint: Blueprint, documents: Documents): Document {
  const { limits = {}, perRun, restart, accept } = blueprint;
  return {
    inputs: { tag: { type: 'string', default: '' }, flag: { type: 'boolean', default: false } },
    agents: { helper: { command: ['helper'] } },
    limits: { ...limitsOf(limits), perRun: perRun && limitsOf(perRun) },
    restart: restart === 'when' ? { when: 'inputs.flag' } : restart,
    changes: blueprint.auto && { auto: `size(proposal.added) <= ${blueprint.auto}` },
    sandbox: blueprint.sandbox || undefined,
    workspace: blueprint.workspace,
    setup: blueprint.setup ? 'prepare' : undefined,
    accept: accept && { by: accept.by, checks: accept.checks ? { tests: 'test' } : undefined },
    steps: stepsOf(blueprint.steps, documents),
  };
}

function stepsOf(steps: StepSpec[], documents: Documents): Document {
  return Object.fromEntries(steps.map((step) => [step.id, stepOf(step, documents)]));
}

function stepOf(step: StepSpec, documents: Documents): Document {
  const { needs, join, onFailure, limits, summary } = step;
  return {
    needs,
    join,
    onFailure,
    if: step.if?.text,
    timeout: duration(step.timeoutMs),
    limits: limits && limitsOf(limits),
    summary: summary && { agent: 'helper', maxCost: dollars(summary.maxCost) },
    ...ownKeysOf(step, documents),
    ...step.keys,
  };
}

function ownKeysOf(step: StepSpec, documents: Documents): Document {
  switch (step.kind) {
    case 'approve':
      return { approve: 'Go on?', approvers: step.approvers, redo: step.redo };
    case 'ask':
      return { ask: 'Which?' };
    case 'wait':
      return { wait: { for: '1s' } };
    case 'branch':
      return { ...repetitionOf(step), steps: stepsOf(step.steps, documents) };
    case 'workflow':
    case 'schedule':
      documents[`${step.id}.yaml`] = workflowOf(step.child, documents);
      return { workflow: `${step.id}.yaml`, required: !step.optional };
    default:
      return taskOf(step);
  }
}

function repetitionOf({ loop, each, clone }: BranchSpec): Document {
  return {
    loop: loop && { max: loop.max, until: loop.until, every: duration(loop.everyMs) },
    each: each && [...Array(each.members).keys()],
    parallel: each?.parallel,
    workspace: clone ? 'branch' : undefined,
  };
}

function taskOf(task: TaskSpec): Document {
  const { kind, access, network, effect, retries, stop, input = 'work' } = task;
  const work = {
    run: { run: 'work', stdin: input },
    call: { call: `./${MODULE}#work`, with: { input } },
    agent: { agent: task.claude ? 'claude' : 'helper', model: task.model, prompt: input },
  };
  return {
    ...work[kind],
    access,
    network,
    effect,
    retries,
    stop,
    secrets: task.secret ? [SECRET_NAME] : undefined,
    check: task.check ? CHECK_COMMAND : undefined,
    maxCost: dollars(task.maxCost),
  };
}
