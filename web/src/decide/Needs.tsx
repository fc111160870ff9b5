import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { Notice } from '../ui/Notice.tsx';

/** A work order's gates and holds, each with its cause and its actions. */
export function Needs({ order }: { order: WorkOrderView }): ReactNode {
  return [...order.gates.map(({ text }) => text), ...order.holds.map(({ message }) => message)].map(
    (text) => (
      <Notice key={text} tone="amber">
        {text}
      </Notice>
    ),
  );
}
