// A plan as the flat graph of tasks that preflight compares.

import { hash } from 'node:crypto';
import { digestOf } from '../digest.ts';
import type { BranchStep, Step, WorkflowPlan } from '../plan.ts';
import { MAX_ID_LENGTH, type WorkflowTask } from './formats.ts';

/** A step with others in it is two tasks: its start, and its end under this suffix. */
export const END = ':end';
/** One task that nothing depends on. It stands for all that can change without making a result stale. */
export const SETTINGS = ':settings';

export interface Outline {
  /** By path without indices, in plan order. A child workflow is one step. */
  steps: Map<string, Step>;
  tasks: WorkflowTask[];
  /** From a task's id to its path, with `END` where it has one. They differ only where a path is too long. */
  names: Map<string, string>;
}

export function bodyOf(step: Step): BranchStep | undefined {
  if (step.kind === 'branch') return step;
  return step.kind === 'loop' || step.kind === 'each' ? step.body : undefined;
}

/** What decides a step's result; for one with others in it, what decides its start. */
function materialOf(step: Step): object {
  // A ledger opens with its step, so one that gains limits has to start again.
  const limits = step.limits ?? bodyOf(step)?.limits;
  const shared = { kind: step.kind, if: step.if?.source, join: step.join, limits };
  if ('digest' in step) return { ...shared, digest: step.digest };
  switch (step.kind) {
    case 'approve':
    case 'ask':
      return { ...shared, text: step.text, schema: step.kind === 'ask' ? step.schema : undefined };
    case 'wait':
      return { ...shared, on: step.on, value: step.value, schema: step.schema };
    case 'workflow':
      return { ...shared, child: step.child, with: step.with, required: step.required };
    default:
      return {
        ...shared,
        workspace: bodyOf(step)?.workspace,
        items: step.kind === 'each' ? step.items : undefined,
      };
  }
}

function settingsOf(step: Step, branch: BranchStep): unknown[] {
  const own = [step, bodyOf(step)].map((at) => [at?.onFailure, at?.timeoutMs, at?.limits]);
  if ('digest' in step) return [own, step.retries, step.stop, step.check, step.maxCost];
  if (step.kind === 'approve') return [own, step.redo === undefined ? null : branch.steps[step.redo]!.id];
  return [own, step.kind === 'each' && step.parallel, step.kind === 'loop' && step.everyMs];
}

const outlines = new WeakMap<WorkflowPlan, Outline>();

export function outlineOf(workflow: WorkflowPlan): Outline {
  const known = outlines.get(workflow);
  if (known) return known;
  const outline: Outline = { steps: new Map(), tasks: [], names: new Map() };
  const settings: Record<string, unknown> = {};
  const idOf = (name: string): string => (name.length > MAX_ID_LENGTH ? hash('sha256', name) : name);
  const add = (name: string, material: object, dependsOn: string[], agentId = 'praxis'): void => {
    outline.names.set(idOf(name), name);
    outline.tasks.push({
      taskId: idOf(name),
      materialDigest: digestOf(material),
      agentId,
      dependsOn: dependsOn.map(idOf),
    });
  };
  const walk = (branch: BranchStep, start: string | undefined): string[] => {
    const paths = branch.steps.map(({ id }) => (start === undefined ? id : `${start}.${id}`));
    const ends = branch.steps.map((step, at) => paths[at]! + (bodyOf(step) ? END : ''));
    for (const [at, step] of branch.steps.entries()) {
      const path = paths[at]!;
      const before = [...new Set([...step.needs, ...step.after])].map((position) => ends[position]!);
      outline.steps.set(path, step);
      settings[`.${path}`] = settingsOf(step, branch);
      add(
        path,
        materialOf(step),
        start === undefined ? before : [start, ...before],
        step.kind === 'agent' ? step.agent : undefined,
      );
      const body = bodyOf(step);
      const loop = step.kind === 'loop' ? [step.max, step.until?.source] : undefined;
      if (body)
        add(path + END, { output: body.output, schema: body.schema, loop }, [path, ...walk(body, path)]);
    }
    return ends;
  };
  walk(workflow.body, undefined);
  const { name, description, inputs, restart, body } = workflow;
  add(SETTINGS, { name, description, inputs, restart, output: body.output, settings }, []);
  outlines.set(workflow, outline);
  return outline;
}
