// Draws edits of a running workflow. Some breach its contract or do not load; the oracles work out which.

import type { Random } from '../random.ts';
import { allSteps, isTask, type Blueprint, type StepSpec, type TaskSpec } from './blueprint.ts';

interface Spot {
  random: Random;
  blueprint: Blueprint;
  siblings: StepSpec[];
  step: StepSpec;
  /** An id that no step has had. */
  fresh: string;
}

function* listsIn(steps: StepSpec[]): Generator<StepSpec[]> {
  yield steps;
  for (const step of steps) {
    if (step.kind === 'branch') yield* listsIn(step.steps);
    if ('child' in step) yield* listsIn(step.child.steps);
  }
}

function reword({ random, step, fresh }: Spot): void {
  const inner = allSteps([step]).find((at) => isTask(at) || at.kind === 'approve');
  if (step.kind === 'branch' && step.each && random.chance(0.3)) step.each.members++;
  else if (inner?.kind === 'approve') inner.keys = { approve: `${fresh}?` };
  else if (inner && isTask(inner)) inner.input = `${inner.input ?? ''} ${fresh}`;
}

function insert({ random, siblings, step, fresh }: Spot): void {
  const kind = random.of('run', 'run', 'approve');
  const at = siblings.indexOf(step);
  if (random.chance(0.5)) return void siblings.splice(at + 1, 0, { kind, id: fresh, needs: [step.id] });
  siblings.splice(at, 0, { kind, id: fresh, needs: step.needs });
  step.needs = [...(step.needs ?? []), fresh];
}

/** What needed it needs what it needed. */
function remove({ siblings, step }: Spot): void {
  if (siblings.length === 1) return;
  siblings.splice(siblings.indexOf(step), 1);
  for (const other of siblings.filter(({ needs }) => needs?.includes(step.id)))
    setNeeds(other, [...other.needs!.filter((id) => id !== step.id), ...(step.needs ?? [])]);
}

function rename({ blueprint, step, fresh }: Spot): void {
  const text = JSON.stringify(blueprint.steps).replaceAll(new RegExp(`\\b${step.id}\\b`, 'g'), fresh);
  blueprint.steps = JSON.parse(text) as StepSpec[];
  for (const renamed of allSteps(blueprint.steps))
    if (renamed.id === fresh) renamed.formerly = step.formerly ?? step.id;
}

function rewire({ random, siblings, step }: Spot): void {
  const other = random.among(siblings.slice(0, siblings.indexOf(step)));
  if (other) setNeeds(step, [...new Set(step.needs).symmetricDifference(new Set([other.id]))]);
}

function setNeeds(step: StepSpec, needs: string[]): void {
  step.needs = needs.length > 0 ? [...new Set(needs)] : undefined;
  if (!step.needs) step.join = undefined;
}

function adjust({ random, step }: Spot): void {
  if (random.chance(0.4)) step.timeoutMs = random.of(2000, 20_000);
  else if (!isTask(step) || random.chance(0.4)) step.onFailure = random.of('continue', 'fail', 'hold');
  else if (step.kind !== 'agent' && random.chance(0.5)) step.maxCost = random.of(100_000, 300_000);
  else Object.assign(step, { stop: random.of('interrupt', 'finish'), check: !step.check });
}

function overreach(spot: Spot): void {
  const { random, blueprint, step } = spot;
  const limited = allSteps(blueprint.steps).find(({ limits }) => limits);
  const gateList = listsIn(blueprint.steps).find((steps) => steps.some(({ kind }) => kind === 'approve'));
  if (limited && random.chance(0.3)) rename({ ...spot, step: limited });
  else if (gateList && random.chance(0.4))
    remove({ ...spot, siblings: gateList, step: gateList.find(({ kind }) => kind === 'approve')! });
  else if (isTask(step) && random.chance(0.6))
    Object.assign(step, { [random.of('network', 'secret')]: true, retries: undefined });
  else (limited ?? blueprint).limits = { ...(limited ?? blueprint).limits, attempts: 50 };
}

const EDITS = { reword, insert, remove, rename, rewire, adjust, overreach };
const WEIGHTS = { reword: 5, insert: 3, remove: 2, rename: 2, rewire: 2, adjust: 2, overreach: 2 };

export function edited(random: Random, base: Blueprint, fresh: string): Blueprint {
  const blueprint = structuredClone(base);
  for (const suffix of random.chance(0.25) ? ['a', 'b'] : ['']) {
    const spots = listsIn(blueprint.steps).flatMap((siblings) =>
      siblings.map((step) => ({ siblings, step })),
    );
    // What is nested is rarer, and has more that can go wrong.
    const weighted = spots.flatMap((spot) => (spot.siblings === blueprint.steps ? [spot] : [spot, spot]));
    const spot = random.among(weighted.toArray())!;
    EDITS[random.weighted(WEIGHTS)]({ random, blueprint, ...spot, fresh: fresh + suffix });
  }
  return blueprint;
}

/** What an agent proposes: mostly within a rule's bounds. */
export function drawAdditions(random: Random, proposer: TaskSpec, fresh: string): TaskSpec[] {
  return ['a', 'b'].slice(0, random.of(1, 1, 2)).map((suffix) => ({
    kind: random.of('run', 'run', 'agent'),
    id: fresh + suffix,
    access: proposer.access,
    claude: proposer.claude,
    ...random.maybe(0.3, () =>
      random.of<Partial<TaskSpec>>(
        { needs: [] },
        { effect: 'idempotent' },
        { network: true },
        { access: 'write' },
        { claude: !proposer.claude },
      ),
    ),
  }));
}
