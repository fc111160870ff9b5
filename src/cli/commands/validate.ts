import { planDigest } from '../../workflow/compile.ts';
import type { Context } from '../context.ts';
import type { Outcome } from '../output.ts';
import { renderSummary, summarisePlan } from '../render/plan.ts';
import { loadWorkflow } from '../workflow-file.ts';

export async function validate(_: Context, file: string): Promise<Outcome> {
  const { plan } = await loadWorkflow(file);
  const summary = summarisePlan(plan, planDigest(plan));
  return { json: summary, text: () => renderSummary(summary) };
}
