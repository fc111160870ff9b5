// What each kind of agent must provide. Processes, output, artifacts and checkpoints are common to all.

import type { AttemptResult } from '../../protocol/executor.ts';
import type { JobOf } from '../../protocol/worker-messages.ts';
import type { Attempt } from '../attempt.ts';
import { failed } from '../failure.ts';
import { objectIn } from '../json.ts';
import type { Exit, ProcessTree } from '../process/process-tree.ts';
import { interruption, type StepCommand } from '../step-process.ts';

export interface AgentRequest {
  attempt: Attempt;
  job: JobOf<'agent'>;
  /** A folder that the agent can write, and that goes when the attempt ends. */
  scratch: string;
}

/** One run of an agent's program, from its first line to its exit. */
export interface Conversation {
  /** A line of the program's stdout. Throwing ends the program, and fails the step with that message. */
  onLine(line: string): void;
  /** The attempt's allowance has been raised. */
  onExtend(): void;
  onStop(): void;
  /** A successful `output` is a plain value, yet to be redacted and stored. Under a schema, text is JSON. */
  conclude(exit: Exit): AttemptResult | Promise<AttemptResult>;
}

export interface AgentAdapter {
  command: Omit<StepCommand, 'onOutput' | 'stdin'>;
  converse(tree: ProcessTree): Conversation;
}

export function isExhausted({ allowance }: Attempt, spent: { cost: bigint; tokens: bigint }): boolean {
  if (!allowance) return false;
  if (spent.cost >= BigInt(allowance.cost)) return true;
  return allowance.tokens !== undefined && spent.tokens >= BigInt(allowance.tokens);
}

/** The result of a program that has gone without saying how its work ended. */
export function endedEarly({ log }: Attempt, exit: Exit, title: string): AttemptResult {
  const lastLine = log.tail.trim().split('\n').at(-1);
  const message = `${title} exited with code ${exit.code} before it gave a result. ${lastLine}`.trim();
  return interruption(exit, title) ?? failed('agent', message);
}

/** Throws unless the line is a JSON object. */
export function parseLine(line: string): Record<string, unknown> {
  const value = objectIn(line);
  if (value) return value;
  throw new Error('The agent printed a line that is not a JSON object.');
}
