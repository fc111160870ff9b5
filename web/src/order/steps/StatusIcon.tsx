import {
  IconBan,
  IconCheck,
  IconCircleDashed,
  IconHandStop,
  IconHistory,
  IconHourglass,
  IconLoader2,
  IconPlayerSkipForward,
  IconX,
  type Icon,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { StepStatus } from '../../../../src/workflow/vocabulary.ts';
import classes from './Steps.module.css';

const ICONS: Record<StepStatus, Icon> = {
  pending: IconCircleDashed,
  running: IconLoader2,
  waiting: IconHourglass,
  held: IconHandStop,
  succeeded: IconCheck,
  failed: IconX,
  skipped: IconPlayerSkipForward,
  stale: IconHistory,
  canceled: IconBan,
};

export function StatusIcon({ status, size = 16 }: { status: StepStatus; size?: number }): ReactNode {
  const Picture = ICONS[status];
  return <Picture size={size} className={status === 'running' ? classes.turning : undefined} aria-hidden />;
}
