// The tools that a running agent gets. They run inside its sandbox, and can do nothing that it could not.

import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Decimal, Json } from '../../protocol/executor.ts';
import { formatMoney } from '../../protocol/worker-money.ts';
import { isWithin } from '../process/programs.ts';
import { askEngine, variable } from './engine-client.ts';
import type { TOOL_NAMES } from './launch.ts';

/** Longer than a stop takes, and shorter than the programs' own limits on a tool call. */
const STOP_WAIT_MS = 45_000;

const PROPOSING = `Adds steps to the running workflow, beside your own step. They start after you end, in the same \
workspace and under the same budget, once the workflow's rule or a human has approved them. Send all of them in one \
call, and do not do their work yourself. If the call is refused, nothing was added: mend what it names and call again.

"steps" maps a new id (letters, digits and _, starting with a letter) to a step, which has exactly one of:
- "agent": the name of a coding agent, such as "claude" or "codex", with "prompt". Use the one that you are, unless \
told otherwise. It does not see your conversation, so the prompt must say all that it needs.
- "run": a shell command. The step fails unless that exits with 0.
A step may also have:
- "needs": an id, or a list of ids, that must finish first. Without it, the step comes right after yours, so chain \
the steps whose order matters.
- "access": "write" (the default) or "read". If you cannot write files yourself, give "read".
- "timeout", such as "20m", and "maxCost", such as "$2".
In a prompt, \${{ steps.ID.output }} stands for the output of a step that it needs. It is not allowed in "run". \
Asking for more than you have, such as "network" or "secrets", needs a human or is refused.

Example of "steps":
{"parser": {"agent": "claude", "prompt": "Add parseCsv to src/csv.ts, with tests."}, \
"check": {"needs": "parser", "run": "npm test"}}`;

export interface Tool {
  description: string;
  input: z.ZodObject;
  run(input: unknown, workspace: string): Promise<string>;
}

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>, workspace: string) => Promise<string>,
): Tool {
  const input = z.object(shape);
  return { description, input, run: async (given, workspace) => run(input.parse(given), workspace) };
}

export const TOOLS: Record<(typeof TOOL_NAMES)[number], Tool> = {
  read_handoffs: tool(
    'Reads what the steps before this one handed over: their status, output, summary and the paths of their artifacts.',
    {},
    // Gemini CLI fails on a result that is a JSON list.
    async () => `{"handoffs":${await readFile(variable('PRAXIS_HANDOFF'), 'utf8')}}`,
  ),
  read_budget: tool('Reads what has been spent, and what is left under the tightest limit.', {}, async () => {
    const { spent, remaining } = await askEngine({ type: 'budget' });
    const inDollars = ({ cost, tokens }: { cost?: Decimal; tokens?: Decimal }): object => ({
      cost: cost === undefined ? 'unlimited' : formatMoney(cost),
      tokens: tokens ?? 'unlimited',
    });
    return JSON.stringify({ spent: inDollars(spent), remaining: inDollars(remaining) });
  }),
  ask_human: tool(
    'Asks a human a question that you cannot settle yourself. You are stopped at once, and resumed with the ' +
      'answer, which may take days. Call it alone, with no other tool running.',
    { question: z.string().min(1).describe('The question, with all that is needed to answer it.') },
    async ({ question }) => {
      const { message } = await askEngine({ type: 'ask', question });
      // An answer now would start a model call that the stop cuts off, and whose cost is then unknown.
      await sleep(STOP_WAIT_MS);
      return message;
    },
  ),
  attach_artifact: tool(
    "Attaches a file to this step's result, for later steps and for people. Give `content` or `path`.",
    {
      name: z.string().min(1).describe('The name of the artifact, such as report.md.'),
      content: z.string().optional().describe('Its text.'),
      path: z.string().optional().describe('A file in the workspace to copy.'),
    },
    async ({ name, content, path }, workspace) => {
      if ((content === undefined) === (path === undefined))
        throw new Error('Give either `content` or `path`.');
      const source = path === undefined ? undefined : inside(workspace, path, 'the workspace');
      const target = inside(variable('PRAXIS_ARTIFACTS'), name, 'the artifacts');
      await mkdir(dirname(target), { recursive: true });
      await (source === undefined ? writeFile(target, content ?? '') : copyFile(source, target));
      return `Attached ${name}.`;
    },
  ),
  propose_steps: tool(
    PROPOSING,
    {
      // Some providers refuse a schema that refers to itself, as that of any JSON would. The engine checks the steps.
      steps: z
        .record(z.string(), z.looseObject({}))
        .refine((steps) => Object.keys(steps).length > 0, 'Give at least one step.')
        .describe('The new steps, by id.'),
      reason: z
        .string()
        .min(1)
        .max(4096)
        .describe('Why, in a sentence or two, for the person who reviews it.'),
    },
    async ({ steps, reason }) =>
      (await askEngine({ type: 'propose', steps: steps as Record<string, Json>, reason })).message,
  ),
};

function inside(folder: string, name: string, what: string): string {
  const path = resolve(folder, name);
  if (path === folder || !isWithin(path, folder)) throw new Error(`${name} is not a file within ${what}.`);
  return path;
}
