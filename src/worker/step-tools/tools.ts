// The tools that a running agent gets. They run inside its sandbox, and can do nothing that it could not.

import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Decimal } from '../../protocol/executor.ts';
import { formatMoney } from '../../protocol/worker-money.ts';
import { isWithin } from '../process/programs.ts';
import { askEngine, variable } from './engine-client.ts';
import type { TOOL_NAMES } from './launch.ts';

/** Longer than a stop takes, and shorter than the programs' own limits on a tool call. */
const STOP_WAIT_MS = 45_000;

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
};

function inside(folder: string, name: string, what: string): string {
  const path = resolve(folder, name);
  if (path === folder || !isWithin(path, folder)) throw new Error(`${name} is not a file within ${what}.`);
  return path;
}
