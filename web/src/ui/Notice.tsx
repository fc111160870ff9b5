import { IconAlertTriangle, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Tone } from './State.tsx';
import { Visible } from './Visible.tsx';

interface NoticeProps {
  tone: Tone;
  title?: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Notice({ tone, title, children, action }: NoticeProps): ReactNode {
  const isWarning = tone === 'red' || tone === 'amber';
  return (
    <div className="notice" data-tone={tone} role={isWarning ? 'alert' : 'status'}>
      {isWarning ? <IconAlertTriangle size={18} /> : <IconInfoCircle size={18} />}
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

/** A refusal's message names the cause and the next step. */
export function Problem({ error }: { error: Error | null | undefined }): ReactNode {
  return (
    error && (
      <Notice tone="red">
        <Visible>{error.message}</Visible>
      </Notice>
    )
  );
}
