import type { AttemptView } from '../../../src/protocol/insights.ts';
import { isEnginePath } from '../../../src/workflow/step-path.ts';
import { sentenceCase } from '../ui/format.ts';
import type { Tone } from '../ui/State.tsx';
import { stepLink } from './place.ts';

const TONES: Record<AttemptView['result'], Tone> = {
  running: 'blue',
  succeeded: 'green',
  failed: 'red',
  interrupted: 'amber',
  stopped: 'gray',
  unstarted: 'gray',
};

const EFFECTS = { unknown: 'Effect unknown', applied: 'Found applied', 'not-applied': 'Found not applied' };

export function resultOf({ result, effect, check }: AttemptView): { word: string; tone: Tone } {
  if (effect) return { word: EFFECTS[effect], tone: effect === 'unknown' ? 'amber' : 'gray' };
  // A check's exit code is its finding, and no failure.
  if (check) return { word: result === 'running' ? 'Checking' : 'Checked', tone: 'violet' };
  return { word: sentenceCase(result), tone: TONES[result] };
}

/** Whether it is in the totals that an `attempts` limit applies to. */
export function isCounted({ step, check, result }: AttemptView): boolean {
  return !check && result !== 'unstarted' && !isEnginePath(step);
}

export function logLink(workOrderId: string, { step, attemptId }: AttemptView): string {
  return stepLink(workOrderId, step, { view: 'log', attempt: attemptId });
}
