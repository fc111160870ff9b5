import { check, pin } from '../../src/pin/pin.ts';
import { compile } from '../../src/workflow/compile.ts';
import type { BranchStep, Definition, Plan, Step } from '../../src/workflow/plan.ts';
import { WorkflowError } from '../../src/workflow/problems.ts';
import type { Json } from '../../src/workflow/vocabulary.ts';
import { folderWith } from '../support/files.ts';

export const RUN = { run: 'true' };
export const WRITER = { agent: 'claude', prompt: 'Fix it' };
export const READER = { ...WRITER, access: 'read' };

/** `others` are child workflows where they are objects, and prompts or modules where they are text. */
export function define(workflow: unknown, others: Record<string, object | string> = {}): Definition {
  const definition: Definition = {
    entry: 'main.yaml',
    workflows: { 'main.yaml': workflow as Json },
    files: {},
  };
  for (const [file, content] of Object.entries(others)) {
    if (typeof content === 'string') definition.files[file] = content;
    else definition.workflows[file] = content as Json;
  }
  return definition;
}

export function planOf(workflow: object, others?: Record<string, object | string>): Plan {
  return compile(define(workflow, others));
}

/** The message of the error that refuses a workflow. */
export function refusalOf(workflow: unknown, others?: Record<string, object | string>): string {
  try {
    compile(define(workflow, others));
  } catch (error) {
    if (error instanceof WorkflowError) return error.message;
    throw error;
  }
  throw new Error('The workflow was accepted');
}

export function bodyOf(owner: Plan | Step): BranchStep {
  if ('workflow' in owner) return owner.workflow.body;
  if (owner.kind === 'branch') return owner;
  if (owner.kind === 'workflow') return owner.child.body;
  if (owner.kind === 'loop' || owner.kind === 'each') return owner.body;
  if (owner.kind === 'schedule') return bodyOf(owner.body);
  throw new Error(`${owner.id} holds no steps`);
}

export function stepOf(owner: Plan | Step, id: string, ...inner: string[]): Step {
  const step = bodyOf(owner).steps.find((candidate) => candidate.id === id);
  if (!step) throw new Error(`There is no step ${id}`);
  return inner[0] === undefined ? step : stepOf(step, inner[0], ...inner.slice(1));
}

export function idsOf(owner: Plan | Step): string[] {
  return bodyOf(owner).steps.map(({ id }) => id);
}

/** Loads `main.yaml` from a folder with these files. */
export async function load(files: Record<string, string | Uint8Array>): Promise<Plan> {
  return check(await pin('main.yaml', folderWith(files)));
}
