import type { ReactNode } from 'react';
import type { PlanStep, StepView } from '../../../src/protocol/views.ts';
import { Result } from '../decide/MaterialView.tsx';
import { furtherUp } from './upstream.ts';

const MAX_SHOWN = 5;

/** The material has only what a gate needs directly, and an agent's plan is often further up. */
export function Earlier({
  gate,
  plan,
  steps,
}: {
  gate: string;
  plan: PlanStep[];
  steps: StepView[];
}): ReactNode {
  const paths = furtherUp(gate, plan);
  return steps
    .filter(({ kind, output }) => kind === 'agent' && typeof output === 'string' && output !== '')
    .filter(({ path }) => paths.some((outer) => `${path}.`.startsWith(`${outer}.`)))
    .slice(0, MAX_SHOWN)
    .map((step) => <Result key={step.path} {...step} text={step.output as string} step={step} />);
}
