import { planDigest } from '../../workflow/compile.ts';
import type { Context } from '../context.ts';
import type { Outcome } from '../output.ts';
import { renderSummary, summarisePlan, unmeteredNotice } from '../render/plan.ts';
import { paragraphs } from '../text/layout.ts';
import { requiredInputs } from '../values.ts';
import { loadWorkflow } from '../workflow-file.ts';

export async function validate(
  { praxis }: Context,
  file: string,
  flags: { input?: string[] },
): Promise<Outcome> {
  const { plan, settings } = await loadWorkflow(praxis, file, flags);
  requiredInputs(plan, flags.input, { partial: true });
  const summary = summarisePlan(plan, planDigest(plan));
  return {
    json: { ...summary, settings },
    text: () => paragraphs(renderSummary(summary, settings), unmeteredNotice(plan)),
  };
}
