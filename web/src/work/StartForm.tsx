import { Checkbox, Divider, Text } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { QueryResults } from '../../../src/protocol/queries.ts';
import { query } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { perform } from '../decide/decide.ts';
import { Form } from '../forms/Form.tsx';
import { LentFields, type Lent } from '../forms/LentFields.tsx';
import { LimitFields, parseLimits, type LimitTexts } from '../forms/LimitFields.tsx';
import { inputFields, valuesIn, type Typed } from '../forms/schema-values.ts';
import { SchemaFields } from '../forms/SchemaFields.tsx';
import { useCanDecide } from '../session/me.ts';
import { workPath } from '../ui/format.ts';
import { Visible } from '../ui/Visible.tsx';
import { NEW_SCHEDULE, parseSchedule, ScheduleFields } from './ScheduleFields.tsx';
import type { Picked } from './WorkflowPicker.tsx';

interface StartFormProps {
  picked: Picked;
  prepared: QueryResults['prepare'];
  isSchedule: boolean;
}

export function StartForm({ picked, prepared, isSchedule }: StartFormProps): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState<Typed>(new Map());
  const [lent, setLent] = useState<Lent>({});
  const [timing, setTiming] = useState(NEW_SCHEDULE);
  const [limits, setLimits] = useState<LimitTexts>({});
  const [unconfined, setUnconfined] = useInputState(false);
  const known = useApi({ type: 'workflows', cwd: picked.cwd }).data?.workflows;
  const fields = inputFields(prepared.inputs, known?.find(({ name }) => name === picked.file)?.shipped);
  const start = async (): Promise<void> => {
    const inputs = valuesIn(fields, typed);
    // A shipped workflow is filled in from its inputs, and a file may have been edited since the form was shown.
    const { definition, origin } = await query({ type: 'prepare', ...picked, inputs });
    const work = { definition, origin, inputs, unconfined: unconfined || undefined };
    const result = await perform(
      isSchedule
        ? { type: 'schedule', ...work, schedule: parseSchedule(timing), limits: parseLimits(limits) }
        : { type: 'start', ...work },
      lent,
    );
    if (result) await navigate(isSchedule ? '/schedules' : workPath(result.workOrderId!));
  };
  return (
    <Form submit={isSchedule ? 'Add the schedule' : 'Start'} onSubmit={start}>
      <div>
        <Text fw={600}>
          <Visible>{prepared.name}</Visible>
        </Text>
        <Text size="sm" c="dimmed">
          <Visible>{prepared.description ?? (fields.length > 0 ? '' : 'It takes no inputs.')}</Visible>
        </Text>
      </div>
      <SchemaFields fields={fields} typed={typed} onChange={setTyped} />
      {isSchedule && (
        <>
          <Divider label="When" labelPosition="left" />
          <ScheduleFields texts={timing} onChange={setTiming} />
          <Divider label="Limits for all ticks together" labelPosition="left" />
          <LimitFields
            names={['cost', 'tokens', 'attempts', 'active', 'elapsed']}
            texts={limits}
            onChange={setLimits}
          />
        </>
      )}
      <LentFields names={prepared.credentials} lent={lent} onChange={setLent} />
      {useCanDecide() && (
        <Checkbox
          label="Run without a sandbox"
          description="Its steps can then reach all that the coordinator can."
          checked={unconfined}
          onChange={setUnconfined}
        />
      )}
    </Form>
  );
}
