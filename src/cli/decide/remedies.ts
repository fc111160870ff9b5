// What a person can do about each kind of hold, without leaving the prompt.

import type { Command } from '../../protocol/commands.ts';
import type { HoldView, WorkOrderView } from '../../protocol/views.ts';
import type { Dimension } from '../../workflow/vocabulary.ts';
import { parseLimit, parsePasses } from '../values.ts';
import { parsesWith, required, type Prompts } from './prompts.ts';

export interface Remedy {
  label: string;
  /** Asks for whatever the command still lacks. */
  command(): Command | Promise<Command>;
}

export function remediesFor(order: WorkOrderView, hold: HoldView, prompts: Prompts): Remedy[] {
  const { workOrderId } = order;
  const { step, limit, commands } = hold;
  // Only a hold that a change left behind offers a retry with no way to cancel: its own step is gone.
  const offers = (verb: string): boolean => commands.some((command) => command.startsWith(`praxis ${verb} `));
  if (step === null || !offers('retry') || offers('cancel')) return remediesOfReason(order, hold, prompts);
  const release: Remedy = {
    label: 'Release the hold, and go on with the changed workflow',
    command: () => ({ type: 'retry', workOrderId, step }),
  };
  return limit && offers('limit') ? [raise(limit, prompts), release] : [release];
}

function remediesOfReason({ workOrderId, usage }: WorkOrderView, hold: HoldView, prompts: Prompts): Remedy[] {
  const resume = (label: string, unconfined?: true): Remedy => ({
    label,
    command: () => ({ type: 'resume', workOrderId, unconfined }),
  });
  const { step } = hold;
  switch (hold.reason) {
    case 'LIMIT': {
      const limit = hold.limit!;
      const reserveHelps =
        limit.dimension === 'cost' && limit.scope === 'workOrder' && Number(usage.cost.reserve) > 0;
      return [
        raise(limit, prompts),
        ...(reserveHelps && step !== null ? [spendReserve(workOrderId, step)] : []),
      ];
    }
    case 'UNKNOWN_EFFECT':
      return step === null
        ? []
        : [true, false].map((applied) => reconcile(workOrderId, step, applied, prompts));
    case 'RESTORED':
      return afterRestore(workOrderId, prompts);
    case 'LOOP_EXHAUSTED':
      return step === null ? [] : [lengthen(workOrderId, step, prompts)];
    case 'STEP_FAILED':
    case 'ACCEPTANCE_FAILED':
      return step === null
        ? []
        : [{ label: 'Try it again', command: () => ({ type: 'retry', workOrderId, step }) }];
    case 'SANDBOX_UNAVAILABLE':
      return [resume('I have installed it: go on'), resume('Go on without a sandbox', true)];
    case 'RESTART':
    case 'CLOCK_UNCERTAIN':
      return [resume('Go on')];
    default:
      return [resume('I have mended it: go on')];
  }
}

function raise(
  { workOrderId, step, scope, dimension }: NonNullable<HoldView['limit']>,
  prompts: Prompts,
): Remedy {
  const parse = (text: string): string => parseLimit(dimension as Dimension, text);
  return {
    label: `Raise the ${dimension} limit`,
    async command() {
      const amount = parse(await prompts.text(`The new ${dimension} limit, in all`, parsesWith(parse)));
      return {
        type: 'limit',
        workOrderId,
        step,
        perRun: scope === 'run' || undefined,
        limits: { [dimension]: amount },
      };
    },
  };
}

function spendReserve(workOrderId: string, step: string): Remedy {
  return {
    label: 'Let this step spend the reserve',
    command: () => ({ type: 'retry', workOrderId, step, fromReserve: true }),
  };
}

function reconcile(workOrderId: string, step: string, applied: boolean, prompts: Prompts): Remedy {
  return {
    label: applied ? 'Its effect happened' : 'Its effect did not happen',
    async command() {
      const note = await prompts.text('How do you know?', required);
      return { type: 'reconcile', workOrderId, steps: [step], applied, note };
    },
  };
}

function afterRestore(workOrderId: string, prompts: Prompts): Remedy[] {
  const dollars = (text: string): string => parseLimit('cost', text);
  return [
    {
      label: 'A step took effect after the backup',
      command: async () =>
        reconcile(workOrderId, await prompts.text('Which step?', required), true, prompts).command(),
    },
    {
      label: 'Nothing else happened: go on',
      async command() {
        const spent = dollars(await prompts.text('Dollars spent since the backup', parsesWith(dollars), '0'));
        const note = await prompts.text('How do you know?', required);
        return { type: 'reconcile', workOrderId, steps: [], applied: false, note, spent };
      },
    },
  ];
}

function lengthen(workOrderId: string, step: string, prompts: Prompts): Remedy {
  return {
    label: 'Allow more passes',
    async command() {
      const passes = parsePasses(await prompts.text('How many more?', parsesWith(parsePasses), '1'));
      return { type: 'retry', workOrderId, step, passes };
    },
  };
}
