// Reads the command lines that `why` prints, as someone who types them would.

import { parseArgs } from 'node:util';
import { split } from 'shlex';
import type { Command } from '../../../src/protocol/commands.ts';
import type { Explanation } from '../../../src/protocol/views.ts';
import { parseDuration, parseMoney } from '../../../src/workflow/units.ts';
import type { Limits } from '../../../src/workflow/vocabulary.ts';

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
const OPTIONS = {
  cost: text,
  tokens: text,
  attempts: text,
  active: text,
  elapsed: text,
  note: text,
  spent: text,
  reason: text,
  repeat: { type: 'string', multiple: true },
  applied: flag,
  'not-applied': flag,
  'per-run': flag,
  reuse: flag,
  unconfined: flag,
} as const;

/** These only show something. */
const LOOKING = new Set(['why', 'wait', 'report', 'logs', 'list']);

function limitsOf({ cost, tokens, attempts, active, elapsed }: Limits): Limits {
  const milliseconds = (written?: string): string | undefined => written && String(parseDuration(written));
  return {
    cost: cost && String(parseMoney(cost)),
    tokens,
    attempts,
    active: milliseconds(active),
    elapsed: milliseconds(elapsed),
  };
}

function commandOf(line: string): Command | undefined {
  const { positionals, values } = parseArgs({ args: split(line), options: OPTIONS, allowPositionals: true });
  const [, type = '', workOrderId = '', step] = positionals;
  const { repeat, reuse, unconfined, applied = false } = values;
  if (LOOKING.has(type)) return undefined;
  switch (type) {
    case 'approve':
    case 'cancel':
      return { type, workOrderId, step };
    case 'reject':
      return { type, workOrderId, step, reason: 'not yet', repeat };
    case 'answer':
      return { type, workOrderId, step: step!, value: 'this' };
    case 'resume':
      return { type, workOrderId, step, unconfined };
    case 'retry':
      return { type, workOrderId, step: step!, repeat };
    case 'rerun':
      return { type, workOrderId, reuse };
    case 'signal':
      return { type, workOrderId, name: step! };
    case 'reconcile':
      // No step runs between a simulated backup and its restore.
      if (step === 'STEP') return undefined;
      return { type, workOrderId, steps: step ? [step] : [], applied, note: 'I looked' };
    case 'limit':
      return { type, workOrderId, step, perRun: values['per-run'], limits: limitsOf(values) };
    default:
      throw new Error(`The simulator cannot follow "${line}".`);
  }
}

/** For each reason that can be acted on, the alternatives, with the way forward first. */
export function hintsIn({ reasons }: Explanation): Command[][] {
  const alternatives = reasons.map(({ commands }) => commands.flatMap((line) => commandOf(line) ?? []));
  return alternatives.filter(({ length }) => length > 0);
}
