// The tools that read a workflow on this machine, and ask for it to be run.

import { hash } from 'node:crypto';
import { z } from 'zod';
import { existingFolder, namesIn, SHIPPED } from '../../pin/files.ts';
import { check, pin, type Pinned } from '../../pin/pin.ts';
import { YamlFile } from '../../pin/yaml.ts';
import type { Command } from '../../protocol/commands.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { MAX_FILE_BYTES } from '../../workflow/bounds.ts';
import { planDigest } from '../../workflow/compile.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import { isMap } from '../../workflow/json.ts';
import type { Plan } from '../../workflow/plan.ts';
import { WorkflowError } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { badUsage, describeFailure } from '../failure.ts';
import { summarisePlan } from '../render/plan.ts';
import { addressed } from '../text/hints.ts';
import { cut, standing } from './results.ts';
import { tool, workOf, workOrderId, type Assistant, type Tool } from './tool.ts';

const MAX_LISTED = 100;
/** The name that `pin` gives to a workflow with no file. */
const TEXT_ENTRY = 'workflow';

const cwd = z
  .string()
  .min(1)
  .optional()
  .describe("The project's folder; by default the one this server was started in");
const source = z.strictObject({
  workflow: z.string().min(1).optional().describe('A path, or a name from list_workflows'),
  yaml: z
    .string()
    .max(MAX_FILE_BYTES)
    .optional()
    .describe('The workflow itself, such as "steps: { hello: { run: echo hi } }"'),
  cwd,
});
const inputs = z.record(z.string(), z.unknown()).optional().describe("The values of the workflow's inputs");
const requestId = z
  .string()
  .min(1)
  .max(256)
  .optional()
  .describe('Leave it out. To do the very same thing a second time, give a value that you have never used');

interface Loaded extends Pinned {
  plan: Plan;
  cwd: string;
}

async function load(given: z.infer<typeof source>, values: object = {}): Promise<Loaded> {
  const { workflow, yaml } = given;
  if ((workflow === undefined) === (yaml === undefined)) throw badUsage('Give either "workflow" or "yaml".');
  const folder = existingFolder(given.cwd ?? process.cwd());
  const text = yaml === undefined ? undefined : new YamlFile(TEXT_ENTRY, yaml);
  // `pin` would take a bare word for the name of a file.
  if (text && !isMap(text.value))
    throw badUsage('"yaml" must be a map with "steps". Give a path or a name as "workflow".');
  try {
    const pinned = await pin(workflow ?? (text!.value as object), folder, values as Record<string, Json>);
    return { ...pinned, plan: await check(pinned), cwd: folder };
  } catch (error) {
    if (!text || !(error instanceof WorkflowError)) throw error;
    throw new WorkflowError(
      error.problems.map((problem) =>
        problem.file === TEXT_ENTRY ? { ...problem, ...text.positionOf(problem.path) } : problem,
      ),
    );
  }
}

/** An assistant that has lost a reply just calls again, so the request's id comes from the command itself. */
async function sendOnce({ praxis }: Assistant, command: Command, given: string | undefined): Promise<object> {
  const requestId = given ?? hash('sha256', JSON.stringify(command));
  const earlier = await praxis.query({ type: 'receipt', requestId });
  const result = await praxis.command(command, { requestId });
  const message = earlier.result
    ? 'This was sent before, so nothing new was done. To do it a second time, give a new requestId.'
    : addressed(result.message);
  return { message, ...standing(await praxis.work(result.workOrderId!).status({ limit: 1 })) };
}

async function described(name: string, folder: string): Promise<object> {
  try {
    const { workflow } = (await load({ workflow: name, cwd: folder })).plan;
    return {
      name,
      description: workflow.description && cut(workflow.description),
      inputs: Object.keys(workflow.inputs),
    };
  } catch (error) {
    return { name, problem: cut(describeFailure(error).message) };
  }
}

export const STARTING_TOOLS: Record<string, Tool> = {
  list_workflows: tool({
    description:
      "Lists the workflows that run by name: those in the project's .praxis/workflows, and those that Praxis ships.",
    input: z.strictObject({ cwd }),
    async run(given) {
      const folder = existingFolder(given.cwd ?? process.cwd());
      const names = [...new Set([...namesIn(folder), ...SHIPPED])];
      const workflows = await Promise.all(names.slice(0, MAX_LISTED).map((name) => described(name, folder)));
      return { workflows, more: names.length > MAX_LISTED ? names.length - MAX_LISTED : undefined };
    },
  }),

  validate_workflow: tool({
    description:
      "Checks a workflow, and runs nothing. Gives its inputs' schemas, its limits and what each step may do, or each problem with its line.",
    input: source.extend({ inputs }),
    async run(given) {
      const { plan, settings } = await load(given, given.inputs);
      return { ...summarisePlan(plan, planDigest(plan)), settings };
    },
  }),

  start_workflow: tool({
    description:
      'Asks for a workflow to be run. Nothing runs until a human approves it. Safe to send again: the same call gives the same work order.',
    input: source.extend({ inputs, requestId }),
    writes: true,
    async run(given, assistant) {
      const values = (given.inputs ?? {}) as Record<string, Json>;
      const { definition, plan, cwd, folder } = await load(given, values);
      const resolved = resolveInputs(plan.workflow.inputs, values);
      if ('problems' in resolved) throw new PraxisError('INVALID_INPUT', resolved.problems.join('\n'));
      // An agent's own PATH is never used, and must not make one request differ from the next.
      const origin = { ...assistant.praxis.origin(cwd, folder, assistant.serverCwd), env: undefined };
      return sendOnce(assistant, { type: 'start', definition, origin, inputs: values }, given.requestId);
    },
  }),

  propose_change: tool({
    description:
      'Proposes a whole new version of the workflow for a live work order. A human reviews it, and finished work that it does not touch is kept. Its limits, acceptance and permissions must stay as they are.',
    input: source.extend({
      workOrderId,
      reason: z.string().min(1).max(4096).describe('Why, for the human who reviews it'),
      requestId,
    }),
    writes: true,
    async run(given, assistant) {
      const { praxis, serverCwd } = assistant;
      const { id } = workOf(assistant, given.workOrderId);
      const { values } = await praxis.query({ type: 'inputs', workOrderId: id });
      const { definition, cwd, folder } = await load(given, values);
      const edit = { definition, folder: praxis.origin(cwd, folder, serverCwd).folder, reason: given.reason };
      return sendOnce(assistant, { type: 'propose', workOrderId: id, ...edit }, given.requestId);
    },
  }),
};
