import { existingWork, wholeStatus, type Context } from '../context.ts';
import type { Outcome } from '../output.ts';
import { buildReport, renderReport } from '../render/report.ts';

export async function report(context: Context, id: string): Promise<Outcome> {
  const status = await wholeStatus(existingWork(context, id));
  const built = buildReport(status, await context.praxis.query({ type: 'why', workOrderId: id }));
  return { json: built, text: () => renderReport(built) };
}
