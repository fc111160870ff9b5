import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { useApi } from '../api/queries.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { OrderState } from '../ui/State.tsx';

export function OrderPage(): ReactNode {
  const status = useApi({ type: 'status', workOrderId: useParams().id!, limit: 1 });
  return (
    <Loaded query={status}>
      {(order) => (
        <Page title={order.name} badge={<OrderState order={order} />} wide>
          {order.workOrderId}
        </Page>
      )}
    </Loaded>
  );
}
