import '@mantine/charts/styles.css';
import { AreaChart } from '@mantine/charts';
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../../src/protocol/views.ts';
import { formatMoney, span } from '../../../../src/workflow/units.ts';
import { useApi } from '../../api/queries.ts';
import { money } from '../../ui/format.ts';
import { Loaded } from '../../ui/Loaded.tsx';

const dollars = (micros: number): string => formatMoney(BigInt(Math.round(micros)));

export function SpendChart({
  order: { workOrderId, usage, createdAt },
}: {
  order: WorkOrderView;
}): ReactNode {
  const asked = useApi({ type: 'spend', workOrderId });
  return (
    <Loaded query={asked}>
      {({ points }) => {
        const last = points.at(-1)!;
        if (points.length === 1)
          return (
            <Text size="sm" c="dimmed">
              Nothing has been spent or reserved.
            </Text>
          );
        const present = { ...last, at: Math.max(last.at, createdAt + Number(usage.elapsed.spent)) };
        const data = [...points, present].map(({ at, spent, reserved }) => ({
          after: at - createdAt,
          Spent: Number(spent),
          Reserved: Number(reserved),
        }));
        const { limit } = usage.cost;
        return (
          <AreaChart
            role="img"
            aria-label={`${money(last.spent)} spent over ${span(present.at - createdAt)}`}
            h={240}
            data={data}
            dataKey="after"
            type="stacked"
            curveType="stepAfter"
            series={[
              { name: 'Spent', color: 'var(--blue)' },
              { name: 'Reserved', color: 'var(--violet)', strokeDasharray: '3 3' },
            ]}
            referenceLines={limit ? [{ y: Number(limit), label: 'Limit', color: 'var(--amber)' }] : []}
            valueFormatter={dollars}
            xAxisProps={{ type: 'number', domain: [0, 'dataMax'], tickFormatter: span }}
            tooltipProps={{ labelFormatter: (after) => `After ${span(Number(after))}` }}
            areaChartProps={{ accessibilityLayer: false }}
            gridColor="var(--line)"
            textColor="var(--mantine-color-dimmed)"
            withDots={false}
            withLegend
          />
        );
      }}
    </Loaded>
  );
}
