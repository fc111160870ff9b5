import { Textarea, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { jsonOrText } from '../../forms/schema-values.ts';
import { Visible } from '../../ui/Visible.tsx';
import { CommandDialog } from '../CommandDialog.tsx';
import type { OnOrder } from './plans.tsx';

export function SignalDialog({ order: { workOrderId } }: OnOrder): ReactNode {
  const [name, setName] = useInputState('');
  const [data, setData] = useInputState('');
  return (
    <CommandDialog
      title="Send a signal"
      lead="It releases each step that waits for it. If none does, it is kept for the next."
      submit="Send"
      command={() => ({
        type: 'signal',
        workOrderId,
        name: name.trim(),
        data: data ? jsonOrText(data) : undefined,
      })}
    >
      <TextInput label="Name" required value={name} onChange={setName} data-autofocus />
      <Textarea
        label="Data"
        description="Text or JSON. It becomes the waiting step's output."
        autosize
        value={data}
        onChange={setData}
      />
    </CommandDialog>
  );
}

export function InvalidateDialog({ order: { workOrderId } }: OnOrder): ReactNode {
  const [reason, setReason] = useInputState('');
  return (
    <CommandDialog
      title="Invalidate the acceptance"
      lead="The work order stays closed, and its record says that the acceptance was withdrawn."
      command={() => ({ type: 'invalidate', workOrderId, reason })}
    >
      <Textarea label="Reason" autosize required value={reason} onChange={setReason} data-autofocus />
    </CommandDialog>
  );
}

export function UnscheduleDialog({ order: { workOrderId, name } }: OnOrder): ReactNode {
  return (
    <CommandDialog
      title={<Visible>{`Remove the schedule of ${name}?`}</Visible>}
      lead="It starts nothing more. Ticks under way go on."
      submit="Remove"
      isDangerous
      command={() => ({ type: 'unschedule', workOrderId })}
    />
  );
}
