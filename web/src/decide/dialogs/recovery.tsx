// The dialogs that move a held step.

import { MultiSelect, NumberInput, Radio, Stack, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { HoldView, WorkOrderView } from '../../../../src/protocol/views.ts';
import { jsonOrText } from '../../forms/schema-values.ts';
import { LentFields, type Lent } from '../../forms/LentFields.tsx';
import { asSentence } from '../../ui/format.ts';
import { Visible } from '../../ui/Visible.tsx';
import { CommandDialog } from '../CommandDialog.tsx';
import { Evidence } from '../Evidence.tsx';

export interface OnHold {
  order: WorkOrderView;
  hold: HoldView;
}

export function ReconcileDialog({ order: { workOrderId, holds }, hold }: OnHold): ReactNode {
  const step = hold.step!;
  const [verdict, setVerdict] = useState<string | null>(null);
  const [note, setNote] = useInputState('');
  const [output, setOutput] = useInputState('');
  const [also, setAlso] = useState<string[]>([]);
  const others = holds.flatMap((other) =>
    other.reason === hold.reason && other.step && other.step !== step ? [other.step] : [],
  );
  const applied = verdict === 'applied';
  return (
    <CommandDialog
      title={<Visible>{`Did ${step} have its effect?`}</Visible>}
      size="lg"
      lead={<Visible>{asSentence(hold.message)}</Visible>}
      command={() => ({
        type: 'reconcile',
        workOrderId,
        steps: [step, ...also],
        applied,
        note,
        output: applied && output ? jsonOrText(output) : undefined,
      })}
    >
      <Evidence workOrderId={workOrderId} hold={hold} />
      <Radio.Group label="What you found" name="verdict" value={verdict} onChange={setVerdict}>
        <Stack gap="xs" mt={6}>
          <Radio required value="applied" label="It happened" description="The step counts as done." />
          <Radio
            required
            value="not-applied"
            label="It did not happen"
            description="The step may run again."
          />
        </Stack>
      </Radio.Group>
      <Textarea label="How do you know?" autosize required value={note} onChange={setNote} />
      {applied && hold.evidence?.verdict !== 'applied' && (
        <Textarea
          label="Its output"
          description="Text or JSON, if later steps need it."
          autosize
          value={output}
          onChange={setOutput}
        />
      )}
      {others.length > 0 && (
        <MultiSelect
          label="Other steps of which the same is true"
          data={others}
          limit={50}
          searchable
          value={also}
          onChange={setAlso}
        />
      )}
    </CommandDialog>
  );
}

export function PassesDialog({ order: { workOrderId }, hold }: OnHold): ReactNode {
  const [passes, setPasses] = useState<string | number>(1);
  return (
    <CommandDialog
      title="Allow more passes"
      lead={<Visible>{asSentence(hold.message)}</Visible>}
      command={() => ({ type: 'retry', workOrderId, step: hold.step!, passes: Number(passes) })}
    >
      <NumberInput
        label="How many more"
        min={1}
        max={1_000_000}
        allowDecimal={false}
        hideControls
        required
        value={passes}
        onChange={setPasses}
        data-autofocus
      />
    </CommandDialog>
  );
}

export function LendDialog({ order: { workOrderId, credentials }, hold }: OnHold): ReactNode {
  const [lent, setLent] = useState<Lent>({});
  return (
    <CommandDialog
      title="Provide the credential"
      size="lg"
      lead={<Visible>{asSentence(hold.message)}</Visible>}
      submit="Resume"
      credentials={lent}
      command={() => ({ type: 'resume', workOrderId })}
    >
      <LentFields names={credentials} lent={lent} onChange={setLent} open />
    </CommandDialog>
  );
}

export function GiveUpDialog({ order: { workOrderId }, hold }: OnHold): ReactNode {
  return (
    <CommandDialog
      title={<Visible>{`Give up on ${hold.step}?`}</Visible>}
      lead="It will not run again, and neither will the steps that need it."
      submit="Give up"
      isDangerous
      command={() => ({ type: 'cancel', workOrderId, step: hold.step! })}
    />
  );
}
