// The dialogs that give a work order another plan, agent or run.

import { Autocomplete, Checkbox, Textarea, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { QueryResults } from '../../../../src/protocol/queries.ts';
import type { WorkOrderView } from '../../../../src/protocol/views.ts';
import type { Json } from '../../../../src/workflow/vocabulary.ts';
import { query } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { LentFields, type Lent } from '../../forms/LentFields.tsx';
import { inputFields, valuesIn, type Typed } from '../../forms/schema-values.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { CommandDialog } from '../CommandDialog.tsx';

export interface OnOrder {
  order: WorkOrderView;
  step?: string;
}

function prepare(
  { source }: WorkOrderView,
  file: string,
  inputs: Record<string, Json>,
): Promise<QueryResults['prepare']> {
  return query({ type: 'prepare', cwd: source, file: file.trim(), inputs });
}

const fileHint = ({ source }: WorkOrderView): ReactNode => (
  <Visible>{`A name, or a path from ${source} on the coordinator's machine`}</Visible>
);

/** Someone who cannot decide leaves it in the inbox as a proposal. */
export function ChangeDialog({ order, type }: OnOrder & { type: 'change' | 'propose' }): ReactNode {
  const { workOrderId } = order;
  const [file, setFile] = useInputState('');
  const [reason, setReason] = useInputState('');
  return (
    <CommandDialog
      title={type === 'change' ? 'Change the workflow' : 'Propose a change'}
      lead="Edit the workflow file first. Nothing changes until what would be redone and kept has been reviewed."
      command={async () => {
        const { definition, origin } = await prepare(
          order,
          file,
          (await query({ type: 'inputs', workOrderId })).values,
        );
        return { type, workOrderId, definition, folder: origin.folder, reason: reason || undefined };
      }}
    >
      <TextInput
        label="Workflow file"
        description={fileHint(order)}
        required
        value={file}
        onChange={setFile}
        data-autofocus
      />
      <Textarea label="Reason" autosize value={reason} onChange={setReason} />
    </CommandDialog>
  );
}

export function ReplaceDialog({ order: { workOrderId }, step }: OnOrder): ReactNode {
  const [agent, setAgent] = useInputState('');
  const [model, setModel] = useInputState('');
  const [reason, setReason] = useInputState('');
  return (
    <CommandDialog
      title="Replace the agent"
      lead={
        <Visible>{`The successor takes over ${step ?? 'every agent step that has not finished'}, under the same limits.`}</Visible>
      }
      command={() => ({
        type: 'replace',
        workOrderId,
        step,
        agent: agent.trim(),
        model: model.trim() || undefined,
        reason: reason || undefined,
      })}
    >
      <Autocomplete
        label="Agent"
        description="claude, codex, or a name under the workflow's agents"
        data={['claude', 'codex']}
        required
        value={agent}
        onChange={setAgent}
      />
      <TextInput label="Model" placeholder="The agent's own choice" value={model} onChange={setModel} />
      <Textarea label="Reason" autosize value={reason} onChange={setReason} />
    </CommandDialog>
  );
}

export function RerunDialog({ order }: OnOrder): ReactNode {
  const { workOrderId } = order;
  const [file, setFile] = useInputState('');
  const [chosen, choose] = useState('');
  const [reuse, setReuse] = useInputState(true);
  const [typed, setTyped] = useState<Typed>(new Map());
  const [lent, setLent] = useState<Lent>({});
  const earlier = useApi({ type: 'inputs', workOrderId }).data;
  const other = useApi(
    { type: 'prepare', cwd: order.source, file: chosen, inputs: earlier?.values },
    { enabled: chosen !== '' },
  ).data;
  const fields = inputFields(other?.inputs ?? earlier?.schemas ?? {}).map((field) => ({
    ...field,
    initial: earlier?.values[field.name] ?? field.initial,
  }));
  return (
    <CommandDialog
      title="Run it again"
      lead="A new run of the same work order. Its limits go on counting."
      credentials={lent}
      command={async () => {
        const inputs = valuesIn(fields, typed);
        if (file.trim() === '') return { type: 'rerun', workOrderId, inputs, reuse };
        const { definition, origin } = await prepare(order, file, { ...earlier?.values, ...inputs });
        return { type: 'rerun', workOrderId, replacement: { definition, origin }, inputs, reuse };
      }}
    >
      <TextInput
        label="Another workflow file"
        description={fileHint(order)}
        placeholder="The same workflow"
        value={file}
        onChange={setFile}
        onBlur={() => choose(file.trim())}
      />
      <SchemaFields fields={fields} typed={typed} onChange={setTyped} />
      <Checkbox label="Keep finished steps where nothing has changed" checked={reuse} onChange={setReuse} />
      <LentFields names={other?.credentials ?? order.credentials} lent={lent} onChange={setLent} />
    </CommandDialog>
  );
}
