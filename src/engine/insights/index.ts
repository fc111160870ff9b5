// Answers the closer looks at one work order.

import { currentRun } from '../../core/tree.ts';
import { rootIdOf } from '../../core/names.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { InsightQuery, InsightResults } from '../../protocol/insights.ts';
import { drawingOf } from '../../workflow/change/drawing.ts';
import type { Coordinator } from '../coordinator.ts';

export async function answerInsight(
  coordinator: Coordinator,
  { workOrderId }: InsightQuery,
): Promise<InsightResults[InsightQuery['type']]> {
  await coordinator.row(workOrderId);
  return coordinator.using(rootIdOf(workOrderId), async ({ tree }) => {
    const order = tree.orders.get(workOrderId);
    if (!order)
      throw new PraxisError('WRONG_STATE', `${workOrderId} is a closed child. Its root has its plan.`);
    return { steps: drawingOf(currentRun(order).workflow) };
  });
}
