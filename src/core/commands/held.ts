// What a human is shown of a held step.

import type { Hold, Node, TaskState } from '../state.ts';
import type { Review } from './ruling.ts';

/** A `check` exits with this to say that the effect did not happen. */
const NOT_APPLIED = 10;

export function evidenceOf({
  check,
}: TaskState): { verdict: 'applied' | 'not-applied' | 'unknown'; log: string } | undefined {
  if (check === undefined || check === 'due') return undefined;
  const verdict =
    check.end === 'succeeded' ? 'applied' : check.exitCode === NOT_APPLIED ? 'not-applied' : 'unknown';
  return { verdict, log: check.log || ('message' in check ? check.message : '') };
}

export function sectionsOf(node: Node, hold: Hold): Review['sections'] {
  const { step, task } = node;
  const evidence = task && evidenceOf(task);
  const sections = [
    { heading: `${node.path}: ${hold.reason}`, text: hold.message },
    { heading: 'Command', text: 'command' in step ? step.command : '' },
    { heading: 'What it printed last', text: task?.last?.result.log ?? '' },
    { heading: 'Its check', text: evidence ? `${evidence.verdict}\n${evidence.log}`.trim() : '' },
  ];
  return sections.filter(({ text }) => text);
}
