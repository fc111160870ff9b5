// What a workflow may do, for someone who has yet to run it.

import type { Settings } from '../../pin/shipped.ts';
import { defaultOf } from '../../workflow/inputs.ts';
import type { BranchStep, Permissions, Plan, Step } from '../../workflow/plan.ts';
import { formatDuration, formatMoney } from '../../workflow/units.ts';
import type { Decimal, Effect, Json, Limits } from '../../workflow/vocabulary.ts';
import { everyStep } from '../plan-steps.ts';
import { oneLine } from '../text/escape.ts';
import { limitAmount } from '../text/format.ts';
import { columns, indent, paragraphs, phrases } from '../text/layout.ts';
import { bold, dim, green, yellow } from '../text/style.ts';
import { settingRows } from './settings.ts';

export interface PlanSummary {
  valid: true;
  name: string;
  planDigest: string;
  confined: boolean;
  workspace: 'directory' | 'branch';
  inputs: Record<string, Json>;
  limits: Limits;
  runLimits: Limits;
  steps: StepSummary[];
}

interface StepSummary {
  id: string;
  kind: Step['kind'];
  /** What sets it apart from others of its kind, such as the agent's name. */
  detail?: string;
  effect?: Effect;
  permissions?: Permissions;
  maxCost?: Decimal;
  /** An agent whose model calls cannot be counted, so that only time bounds it. */
  unmetered?: true;
  limits?: Limits;
  steps?: StepSummary[];
}

/** Every workflow has these, and they run nothing of the author's. */
const BOOKKEEPING = new Set<Step['kind']>(['clone', 'result', 'accept']);

export function summarisePlan({ workflow, confined }: Plan, planDigest: string): PlanSummary {
  const { name, inputs, limits, runLimits, body } = workflow;
  const workspace = body.workspace?.type ?? 'directory';
  return {
    valid: true,
    name,
    planDigest,
    confined,
    workspace,
    inputs,
    limits,
    runLimits,
    steps: stepsOf(body),
  };
}

function stepsOf(branch: BranchStep): StepSummary[] {
  return branch.steps.filter(({ kind }) => !BOOKKEEPING.has(kind)).map(summariseStep);
}

function summariseStep(step: Step): StepSummary {
  const common = { id: step.id, kind: step.kind, limits: step.limits };
  if ('permissions' in step) {
    const { effect, permissions, maxCost } = step;
    return {
      ...common,
      detail: step.kind === 'agent' ? step.agent : undefined,
      effect,
      permissions,
      maxCost,
      unmetered: step.kind === 'agent' ? step.unmetered : undefined,
    };
  }
  switch (step.kind) {
    case 'branch':
      return { ...common, steps: stepsOf(step) };
    case 'loop':
      return { ...common, detail: `up to ${step.max}`, steps: stepsOf(step.body) };
    case 'each':
      return {
        ...common,
        detail: `${step.parallel} at a time`,
        limits: step.body.limits,
        steps: stepsOf(step.body),
      };
    case 'workflow':
      return { ...common, detail: step.child.name, steps: stepsOf(step.child.body) };
    case 'wait':
      return { ...common, detail: step.on };
    default:
      return common;
  }
}

export function renderSummary(summary: PlanSummary, settings?: Settings): string {
  const inputs = Object.entries(summary.inputs).map(([name, schema]) =>
    defaultOf(schema) === undefined ? name : `[${name}]`,
  );
  const perRun = limitsText(summary.runLimits);
  const facts = [
    ['Inputs', inputs.join(', ') || 'none'],
    ['Limits', phrases(limitsText(summary.limits), perRun && `each run: ${perRun}`) || 'none'],
    [
      'Workspace',
      summary.workspace === 'branch' ? 'a private clone, on its own branch' : 'the folder that you run it in',
    ],
    ['Sandbox', sandboxText(summary.confined)],
    ['Digest', summary.planDigest],
  ];
  return paragraphs(
    `${green('✓')} ${bold(oneLine(summary.name))} is valid.`,
    indent(
      columns([
        ['STEP', 'KIND', 'EFFECT', 'MAY'].map(dim),
        ...rowsOf(summary.steps, '', summary.confined),
      ]).join('\n'),
    ),
    columns([...settingRows(settings), ...facts.map(([name, text]) => [dim(name!), oneLine(text!)])]).join(
      '\n',
    ),
  );
}

export function sandboxText(confined: boolean): string {
  return confined ? 'every process is confined' : 'none: steps run with your own rights';
}

export function effectText(effect: Effect | undefined): string {
  return effect === 'external' ? yellow(effect) : (effect ?? '');
}

export function unmeteredNotice({ workflow }: Plan): string {
  const notices = everyStep(workflow.body).flatMap(({ path, step }) =>
    step.kind === 'agent' && step.unmetered
      ? `${yellow('!')} Only time bounds ${oneLine(path)}, because its model calls cannot be metered. It may spend more ` +
        `than its maxCost of ${formatMoney(step.maxCost!)} before its timeout of ${formatDuration(step.timeoutMs!)}.`
      : [],
  );
  return notices.join('\n');
}

function rowsOf(steps: StepSummary[], margin: string, confined: boolean): string[][] {
  return steps.flatMap((step) => {
    const caps = limitsText({ ...step.limits, ...(step.maxCost && { cost: step.maxCost }) });
    const may = phrases(
      step.permissions && permissionsText(step.permissions, confined),
      caps && `use ${caps}`,
    );
    const row = [
      margin + oneLine(step.id),
      oneLine(step.detail ? `${step.kind} (${step.detail})` : step.kind),
      effectText(step.effect),
      oneLine(may),
    ];
    return [row, ...rowsOf(step.steps ?? [], `${margin}  `, confined)];
  });
}

export function permissionsText(
  { access, network, secrets, read, write }: Permissions,
  confined: boolean,
): string {
  const borrowed = secrets.length > 0 && `borrow ${secrets.join(', ')}`;
  if (!confined) return phrases('do all that you may', borrowed);
  return phrases(
    access === 'none' ? 'not see the workspace' : `${access} the workspace`,
    network !== false && `reach ${network === true ? 'the network' : network.join(', ')}`,
    borrowed,
    read.length > 0 && `read ${read.join(', ')}`,
    write.length > 0 && `write ${write.join(', ')}`,
  );
}

function limitsText(limits: Limits): string {
  const entries = Object.entries(limits) as [keyof Limits, Decimal][];
  return entries.map(([name, amount]) => `${name} ${limitAmount(name, amount)}`).join(', ');
}
