import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import type { StepStatus } from '../../../src/workflow/vocabulary.ts';
import { sentenceCase } from './format.ts';

/** An element with `data-tone` has the colours `--tone` and `--tone-soft`, which are readable together. */
export type Tone = 'gray' | 'blue' | 'green' | 'amber' | 'red' | 'violet';

export const STEP_TONES: Record<StepStatus, Tone> = {
  pending: 'gray',
  running: 'blue',
  waiting: 'violet',
  held: 'amber',
  succeeded: 'green',
  failed: 'red',
  skipped: 'gray',
  stale: 'gray',
  canceled: 'gray',
};

export const RUN_TONES: Record<WorkOrderView['run']['state'], Tone> = {
  RUNNING: 'blue',
  WAITING: 'violet',
  PAUSED: 'gray',
  CANCELING: 'amber',
  COMPLETED: 'green',
  FAILED: 'red',
  CANCELED: 'gray',
  IMPORTED: 'gray',
};

export function Tag({ tone, dot, children }: { tone: Tone; dot?: boolean; children: ReactNode }): ReactNode {
  return (
    <span className="tag" data-tone={tone} data-dot={dot || undefined}>
      {children}
    </span>
  );
}

export function StepState({ status }: { status: StepStatus }): ReactNode {
  return (
    <Tag tone={STEP_TONES[status]} dot>
      {sentenceCase(status)}
    </Tag>
  );
}

export function OrderState({ order: { run, holds, gates, schedule } }: { order: WorkOrderView }): ReactNode {
  if (run.state === 'WAITING' && holds.length > 0)
    return (
      <Tag tone="amber" dot>
        Held
      </Tag>
    );
  const isScheduled = run.state === 'WAITING' && gates.length === 0 && schedule?.nextAt;
  return (
    <Tag tone={RUN_TONES[run.state]} dot>
      {isScheduled ? 'Scheduled' : sentenceCase(run.state)}
    </Tag>
  );
}
