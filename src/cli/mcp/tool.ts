import { z } from 'zod';
import type { Praxis } from '../../client/client.ts';
import type { Work } from '../../client/work.ts';
import { existingWork } from '../context.ts';

export interface Assistant {
  /** Under an agent's token. */
  praxis: Praxis;
  serverCwd?: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  writes?: boolean;
  run(input: z.output<Input>, assistant: Assistant, signal: AbortSignal): object | Promise<object>;
}

/** Infers the type of `run`'s input from the schema. */
export function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition;
}

export const workOrderId = z.string().min(1).max(256);

export function workOf({ praxis }: Assistant, id: string): Work {
  return existingWork({ praxis, json: true }, id);
}
