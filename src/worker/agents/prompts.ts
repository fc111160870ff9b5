// What an agent is told when it starts.

import type { Json, Text } from '../../protocol/executor.ts';
import type { JobOf } from '../../protocol/worker-messages.ts';

type Answer = NonNullable<JobOf<'agent'>['answers']>[number];

const CARRY_ON = 'You were interrupted. Carry on with the task from where you stopped.';

/** For a conversation that has not heard the task. */
export function taskPrompt({ prompt, answers = [] }: JobOf<'agent'>): Text {
  return [...prompt, ...answers.map(describeAnswer)];
}

/** For the step's own conversation, after a stop. */
export function resumePrompt({ answers = [] }: JobOf<'agent'>): Text {
  return [CARRY_ON, ...answers.slice(-1).map(describeAnswer)];
}

function describeAnswer({ question, answer }: Answer): string {
  return `\n\nYou asked a human: ${question}\nThe human answered: ${answer}`;
}

/** For programs with no way of their own to ask for any schema. */
export function schemaRequest(schema: Json | undefined): Text {
  if (schema === undefined) return [];
  return [
    '\n\nYour last message must be one JSON value that fits this JSON Schema, and nothing else:\n',
    JSON.stringify(schema),
  ];
}

/** Models put JSON in a code block even when told not to. */
export function withoutFence(answer: string): string {
  return /```(?:json)?\n((?:(?!\n```).)*)\n```$/s.exec(answer.trimEnd())?.[1] ?? answer;
}
