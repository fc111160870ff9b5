// What a running agent may ask of the engine, under its attempt's token.

import type { Decimal, Json } from '../workflow/vocabulary.ts';

/** In an agent's environment: the socket that takes only step tokens, and the token. */
export const STEP_SOCKET_VARIABLE = 'PRAXIS_SOCKET';
export const STEP_TOKEN_VARIABLE = 'PRAXIS_TOKEN';

/** The body of `POST /engine/v1/step`. */
export type StepRequest =
  | { type: 'budget' }
  /** Stops the agent. It is resumed, with the answer, once a human has given one. */
  | { type: 'ask'; question: string }
  /** Adds steps, written as in a workflow file, to the agent's own branch. One without `needs` comes after the agent. */
  | { type: 'propose'; steps: Record<string, Json>; reason: string }
  /** A call of an MCP tool that does not exist, for the record. It is always refused. */
  | { type: 'unknownTool'; name: string };

export interface StepResults {
  /** What is left under the tightest limit. A dimension with no limit is absent. */
  budget: { spent: { cost: Decimal; tokens: Decimal }; remaining: { cost?: Decimal; tokens?: Decimal } };
  ask: { message: string };
  propose: { message: string };
  unknownTool: never;
}
