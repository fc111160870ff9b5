// The dialogs that account for the time between a backup and its restore.

import { Textarea, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { parseLimits } from '../../forms/LimitFields.tsx';
import { jsonOrText } from '../../forms/schema-values.ts';
import { asSentence } from '../../ui/format.ts';
import { CommandDialog } from '../CommandDialog.tsx';
import type { OnHold } from './recovery.tsx';

export function RanSinceDialog({ order: { workOrderId } }: OnHold): ReactNode {
  const [step, setStep] = useInputState('');
  const [note, setNote] = useInputState('');
  const [output, setOutput] = useInputState('');
  return (
    <CommandDialog
      title="Which step took effect after the backup?"
      lead="It counts as done when its turn comes."
      command={() => ({
        type: 'reconcile',
        workOrderId,
        steps: [step.trim()],
        applied: true,
        note,
        output: output ? jsonOrText(output) : undefined,
      })}
    >
      <TextInput label="Its path" placeholder="ship[3].push" required value={step} onChange={setStep} />
      <Textarea label="How do you know?" autosize required value={note} onChange={setNote} />
      <Textarea
        label="Its output"
        description="Text or JSON, if later steps need it."
        autosize
        value={output}
        onChange={setOutput}
      />
    </CommandDialog>
  );
}

export function ReleaseDialog({ order: { workOrderId }, hold }: OnHold): ReactNode {
  const [cost, setCost] = useInputState('$0');
  const [note, setNote] = useInputState('');
  return (
    <CommandDialog
      title="Did nothing else happen after the backup?"
      lead={asSentence(hold.message)}
      command={() => ({
        type: 'reconcile',
        workOrderId,
        steps: [],
        applied: false,
        note,
        spent: parseLimits({ cost }).cost,
      })}
    >
      <TextInput label="Spent since the backup" required value={cost} onChange={setCost} />
      <Textarea label="How do you know?" autosize required value={note} onChange={setNote} />
    </CommandDialog>
  );
}
