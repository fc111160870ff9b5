// What to say about a key that exists, but not where it was written.

import { quote } from '../problems.ts';

const PERMISSION_KEYS = ['access', 'network', 'secrets', 'read', 'write'];

/** Keys that people bring along from other tools. */
const FOREIGN_KEYS: [RegExp, string][] = [
  [/^(depends[-_]?on|dependencies|requires|after)$/i, 'Did you mean `needs`?'],
  [/^(when|condition)$/i, 'Did you mean `if`?'],
  [/^continue[-_]?on[-_]?error$/i, 'Write `onFailure: continue`.'],
  [
    /^(cwd|dir|working[-_]?directory)$/i,
    'A step starts at the top of its workspace. Use `cd` in its command.',
  ],
  [/^(id|name|description)$/i, 'A step is named by the key above it. Say more in a comment.'],
];

export function explainWorkflowKey(key: string): string | undefined {
  if (key === 'env')
    return '`env` does not apply to a whole workflow. Put it on each `run` step that needs it.';
  if (key === 'timeout')
    return '`timeout` applies to a step. For the workflow, write `limits: { elapsed: 2h }`.';
  if (!PERMISSION_KEYS.includes(key)) return undefined;
  return `${quote(key)} does not apply to a whole workflow. Put it on a step, or on a branch for the steps inside.`;
}

export function explainLimitKey(key: string): string | undefined {
  if (key !== 'reserve' && key !== 'perRun') return undefined;
  return `${quote(key)} belongs directly under the workflow's own \`limits\`. Move it there.`;
}

/** `owners` are the kinds of step that do have the key. */
export function explainStepKey(key: string, kind: string, owners: string[]): string | undefined {
  if (owners.length === 0) {
    const remedy = FOREIGN_KEYS.find(([pattern]) => pattern.test(key))?.[1];
    return remedy && `Unknown key ${quote(key)}. ${remedy}`;
  }
  const here = kind === 'steps' ? 'a branch' : `${kind.startsWith('a') ? 'an' : 'a'} \`${kind}\` step`;
  return `${quote(key)} does not apply to ${here}. ${remedyFor(key, kind, owners)}`;
}

function remedyFor(key: string, kind: string, owners: string[]): string {
  if (owners.length === 1 && owners[0] === 'steps') {
    return 'Put it on a branch, with this step under its `steps`.';
  }
  if (key === 'maxCost' && (kind === 'steps' || kind === 'workflow')) {
    return 'Write `limits: { cost: $5 }` to bound all that is inside.';
  }
  if (key === 'retries' && kind === 'steps') return 'Put it on a step inside, or use `loop`.';
  const names = owners.map((owner) => `\`${owner}\``).join(', ');
  const where = kind === 'workflow' ? " in the child's file" : kind === 'steps' ? ' inside' : '';
  return `Remove it, or move it to a step${where} that takes it: ${names}.`;
}
