import { Checkbox } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { raiseCommand } from '../../../../src/protocol/remedies.ts';
import type { HoldView, WorkOrderView } from '../../../../src/protocol/views.ts';
import { DIMENSIONS, LIMIT_NAMES } from '../../../../src/workflow/vocabulary.ts';
import { LimitFields, parseLimits, type LimitName, type LimitTexts } from '../../forms/LimitFields.tsx';
import { openDialog } from '../../ui/dialogs.tsx';
import { amountOf, asSentence } from '../../ui/format.ts';
import { Visible } from '../../ui/Visible.tsx';
import { CommandDialog } from '../CommandDialog.tsx';

interface Scope {
  step?: string;
  perRun?: boolean;
}

function usageText({ usage }: WorkOrderView, name: LimitName): string {
  if (name === 'reserve') return 'The part of the cost that is kept for recovery';
  const { spent, limit } = usage[name];
  return `${amountOf(name, spent)} used${limit === undefined ? ', with no limit' : ` of ${amountOf(name, limit)}`}`;
}

function LimitDialog({
  order,
  scope: { step, ...scope },
}: {
  order: WorkOrderView;
  scope: Scope;
}): ReactNode {
  const [texts, setTexts] = useState<LimitTexts>({});
  const [perRun, setPerRun] = useInputState(scope.perRun ?? false);
  const isWholeOrder = step === undefined && !perRun;
  return (
    <CommandDialog
      title={<Visible>{`Limits of ${step ?? order.name}`}</Visible>}
      size="lg"
      lead="Give each new limit in all, not what to add. An empty field stays as it is."
      command={() => ({
        type: 'limit',
        workOrderId: order.workOrderId,
        step,
        perRun: perRun || undefined,
        limits: parseLimits(isWholeOrder ? texts : { ...texts, reserve: '' }),
      })}
    >
      <LimitFields
        names={isWholeOrder ? LIMIT_NAMES : DIMENSIONS}
        texts={texts}
        onChange={setTexts}
        describe={isWholeOrder ? (name) => usageText(order, name) : undefined}
      />
      {step === undefined && (
        <Checkbox label="For the current run only" checked={perRun} onChange={setPerRun} />
      )}
    </CommandDialog>
  );
}

export function openLimit(order: WorkOrderView, scope: Scope = {}): void {
  void openDialog(() => <LimitDialog order={order} scope={scope} />);
}

function RaiseDialog({ hold }: { hold: HoldView }): ReactNode {
  const { limit, message, commands } = hold;
  const name = limit!.dimension as LimitName;
  // The hold's own command line ends with an amount that is enough.
  const suggested = commands[0]!.split(' ').at(-1)!;
  const [texts, setTexts] = useState<LimitTexts>({ [name]: name === 'cost' ? `$${suggested}` : suggested });
  return (
    <CommandDialog
      title="Raise the limit"
      lead={<Visible>{asSentence(message)}</Visible>}
      command={() => raiseCommand(hold, parseLimits(texts))}
    >
      <LimitFields
        names={[name]}
        texts={texts}
        onChange={setTexts}
        describe={() => 'The new limit in all, not what to add.'}
      />
    </CommandDialog>
  );
}

export function openRaise(hold: HoldView): void {
  void openDialog(() => <RaiseDialog hold={hold} />);
}
