// The commands that show how work stands.

import type { WorkOrderView } from '../../protocol/views.ts';
import { existingWork, listWorkOrders, wholeStatus, type Context } from '../context.ts';
import { terminalWidth, type Outcome } from '../output.ts';
import { renderExplanation, renderList, renderStatus } from '../render/work-order.ts';
import { addressed } from '../text/hints.ts';

const LIST_ROWS = 50;
const STATUS_ROWS = 60;

export async function list(
  context: Context,
  flags: { open?: boolean; search?: string; state?: string; all?: boolean },
): Promise<Outcome> {
  const { search } = flags;
  const state = flags.state?.toUpperCase() as WorkOrderView['run']['state'] | undefined;
  const most = flags.all || context.json ? Infinity : LIST_ROWS;
  const workOrders = await listWorkOrders(context, flags.open ? 'open' : 'all', { search, state }, most + 1);
  const more = workOrders.length > most ? `\nThese are the newest ${most}. --all shows the rest.` : '';
  const none =
    search || state
      ? 'No work order matches.'
      : addressed(`No ${flags.open ? 'open ' : ''}work orders. Start one with: praxis run FILE`);
  return {
    json: { workOrders },
    text: () => (workOrders.length > 0 ? renderList(workOrders.slice(0, most), Date.now()) + more : none),
  };
}

export async function status(context: Context, id: string, flags: { all?: boolean }): Promise<Outcome> {
  const whole = await wholeStatus(existingWork(context, id));
  const height = flags.all ? Infinity : STATUS_ROWS;
  return {
    json: whole,
    text: () => renderStatus(whole, { now: Date.now(), width: terminalWidth(), height }),
  };
}

export async function why(context: Context, id: string, step?: string): Promise<Outcome> {
  const explanation = await context.praxis.query({
    type: 'why',
    workOrderId: existingWork(context, id).id,
    step,
  });
  return { json: explanation, text: () => renderExplanation(explanation) };
}
