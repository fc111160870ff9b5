import type { DryRun, WalkedStep } from '../../protocol/chores.ts';
import { formatMoney } from '../../workflow/units.ts';
import { oneLine, readable } from '../text/escape.ts';
import { valueText } from '../text/format.ts';
import { clip, columns, indent, lines, paragraphs, phrases } from '../text/layout.ts';
import { bold, dim, green, red, yellow } from '../text/style.ts';
import type { LoadedWorkflow } from '../workflow-file.ts';
import { effectText, permissionsText, sandboxText, unmeteredNotice } from './plan.ts';
import { settingRows } from './settings.ts';
import { markOf } from './steps.ts';

const LONGEST_TEXT = 160;
/** These hold other steps, or are the engine's bookkeeping, so they are shown only when they go wrong. */
const QUIET_KINDS = new Set(['branch', 'loop', 'each', 'workflow', 'clone', 'result']);

export function renderDryRun(walk: DryRun, { plan, settings }: LoadedWorkflow, width: number): string {
  const shown = walk.steps.filter(isWorthShowing);
  const rows = columns(shown.map((step) => cellsOf(step, walk.confined)));
  const room = Math.min(width, LONGEST_TEXT) - 4;
  const steps = shown.map((step, at) =>
    lines(rows[at], ...detailsOf(step).map((text) => `  ${dim(clip(oneLine(text), room))}`)),
  );
  const facts = [
    ...settingRows(settings),
    [dim('Sandbox'), sandboxText(walk.confined)],
    [dim('Worst case'), worstCaseText(walk.worstCase)],
  ];
  return paragraphs(
    `Dry run of ${bold(oneLine(plan.workflow.name))}. Nothing is run, spent or stored.`,
    indent(steps.join('\n')),
    endText(walk),
    columns(facts).join('\n'),
    unmeteredNotice(plan),
  );
}

function isWorthShowing({ kind, status }: WalkedStep): boolean {
  if (kind === 'accept') return status !== 'skipped' && status !== 'pending';
  return !QUIET_KINDS.has(kind) || status !== 'succeeded';
}

function cellsOf({ path, kind, status, effect, permissions }: WalkedStep, confined: boolean): string[] {
  const name = `${markOf(status)} ${oneLine(path)}`;
  if (status === 'skipped' || status === 'pending')
    return [name, kind, dim(status === 'skipped' ? status : 'not reached')];
  return [name, kind, effectText(effect), permissions ? oneLine(permissionsText(permissions, confined)) : ''];
}

function detailsOf({ status, text, standIn, output, note }: WalkedStep): string[] {
  // A placeholder says nothing that the step's name does not.
  const given = standIn !== undefined && standIn !== 'placeholder' && valueText(output);
  const ending = phrases(
    status === 'failed' && 'fails',
    note,
    given && `gives ${given} (from the ${standIn})`,
  );
  return [opening(text ?? ''), ending].filter(Boolean);
}

/** A line break stays visible, so that two commands are not read as one. */
function opening(text: string): string {
  return text
    .trim()
    .slice(0, 1000)
    .replace(/\s*\n\s*/g, ' ↵ ');
}

function endText({ end, reasons }: DryRun): string {
  const verdict = {
    COMPLETED: `It would ${green('complete')}.`,
    FAILED: `It would ${red('fail')}.`,
    HELD: `It would ${yellow('stop for a human')}.`,
  }[end];
  return lines(verdict, ...reasons.map((reason) => indent(readable(reason))));
}

function worstCaseText({ cost, overshoots }: DryRun['worstCase']): string {
  if (cost === null) return yellow('no bound. Set limits.cost.');
  return `${formatMoney(cost)} on any path${overshoots ? ', plus the one model call that each agent has in flight' : ''}`;
}
