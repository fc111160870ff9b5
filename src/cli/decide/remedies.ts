// The remedies for a hold, as a person takes them without leaving the prompt.

import type { Command } from '../../protocol/commands.ts';
import { raiseCommand, remedyKinds, type RemedyKind } from '../../protocol/remedies.ts';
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
  const step = hold.step!;
  const sending = (label: string, command: Command): Remedy[] => [{ label, command: () => command }];
  const resume = { type: 'resume', workOrderId } as const;
  const retry = { type: 'retry', workOrderId, step } as const;
  const mended = sending('I have mended it: go on', resume);
  const remedies: Record<RemedyKind, Remedy[]> = {
    raise: hold.limit ? [raise(hold, prompts)] : [],
    spendReserve: sending('Let this step spend the reserve', { ...retry, fromReserve: true }),
    release: sending('Release the hold, and go on with the changed workflow', retry),
    reconcile: [true, false].map((applied) => reconcile(workOrderId, step, applied, prompts)),
    accountForRestore: afterRestore(workOrderId, prompts),
    lengthen: [lengthen(workOrderId, step, prompts)],
    retry: sending('Try it again', retry),
    giveUp: [],
    findSandbox: sending('I have installed it: go on', resume),
    goUnconfined: sending('Go on without a sandbox', { ...resume, unconfined: true }),
    lend: mended,
    goOn: sending('Go on', resume),
    checkAgain: mended,
  };
  return remedyKinds(order, hold).flatMap((kind) => remedies[kind]);
}

function raise(hold: HoldView, prompts: Prompts): Remedy {
  const { dimension } = hold.limit!;
  const parse = (text: string): string => parseLimit(dimension as Dimension, text);
  return {
    label: `Raise the ${dimension} limit`,
    async command() {
      const amount = parse(await prompts.text(`The new ${dimension} limit, in all`, parsesWith(parse)));
      return raiseCommand(hold, { [dimension]: amount });
    },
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
