// Draws small workflows that use every kind of step and key, with limits tight enough to be reached.

import type { Random } from '../random.ts';
import {
  allSteps,
  isConfined,
  isExternal,
  isTask,
  UNFINISHED,
  type Blueprint,
  type Bounds,
  type BranchSpec,
  type CommonSpec,
  type GateSpec,
  type StepSpec,
  type TaskSpec,
  type WaitSpec,
} from './blueprint.ts';

export const OWNER = 'ada';
export const SIGNALS = ['go', 'ready'];
const DIME = 100_000;
const MAX_DEPTH = 2;

/** What a workflow can name outside itself. */
export interface Neighbourhood {
  now: number;
  workOrders: string[];
}

export function drawBlueprint(random: Random, neighbourhood: Neighbourhood, size: number): Blueprint {
  const blueprint = new Generator(random, neighbourhood, size).workflow(0);
  const confined = isConfined(blueprint);
  for (const step of allSteps(blueprint.steps))
    if (isTask(step) && isExternal(step, confined)) delete step.retries;
  return blueprint;
}

/** The same workflow with another contract or another step, for a rerun. */
export function revise(random: Random, blueprint: Blueprint): Blueprint {
  const revised = structuredClone(blueprint);
  const task = random.among(allSteps(revised.steps).filter(isTask).toArray());
  if (task && random.chance(0.6)) task.input = `${task.input ?? ''} revised`;
  else revised.limits = { ...revised.limits, cost: random.between(10, 60) * DIME };
  return revised;
}

export function drawBounds(random: Random): Bounds {
  const draw: Record<string, () => Bounds> = {
    cost: () => ({ cost: random.between(2, 15) * DIME }),
    tokens: () => ({ tokens: random.between(1, 10) * 1000 }),
    attempts: () => ({ attempts: random.between(1, 6) }),
    active: () => ({ active: random.between(2, 50) * 100 }),
    elapsed: () => ({ elapsed: random.between(2, 40) * 1000 }),
  };
  const one = (): Bounds =>
    draw[random.weighted({ cost: 4, tokens: 1, attempts: 2, active: 1, elapsed: 1 })]!();
  return { ...one(), ...random.maybe(0.3, one) };
}

class Generator {
  readonly #random: Random;
  readonly #neighbourhood: Neighbourhood;
  readonly #withAgents: boolean;
  /** How often a step gets each of the optional keys. Plain workflows get further before they are held. */
  readonly #spice: number;
  #stepsLeft: number;
  #named = 0;

  constructor(random: Random, neighbourhood: Neighbourhood, size: number) {
    this.#random = random;
    this.#neighbourhood = neighbourhood;
    this.#withAgents = random.chance(0.6);
    this.#spice = random.of(0.4, 1, 1.5);
    this.#stepsLeft = size;
  }

  workflow(depth: number): Blueprint {
    const random = this.#random;
    const hasReserve = random.chance(this.#withAgents ? 0.35 : 0.1);
    const reserve = { cost: random.between(6, 12) * DIME, reserve: random.between(2, 5) * DIME };
    const checks = random.chance(0.6);
    return {
      limits: hasReserve ? reserve : random.maybe(0.4, () => drawBounds(random)),
      perRun: random.maybe(0.15, () => drawBounds(random)),
      restart: random.maybe(0.3, () => random.of('human', 'when')),
      auto: this.#withAgents && depth === 0 ? random.of(undefined, 1, 2) : undefined,
      sandbox: random.chance(0.2),
      workspace: random.maybe(0.3, () => (depth === 0 ? random.of('branch', 'directory') : 'branch')),
      setup: random.chance(0.15),
      accept: random.maybe(0.25, () => ({
        checks,
        by: checks ? random.of('checks', 'human', undefined) : 'human',
      })),
      steps: this.#steps(depth, hasReserve),
    };
  }

  #steps(depth: number, hasReserve: boolean): StepSpec[] {
    const steps: StepSpec[] = [];
    const most = depth === 0 ? Infinity : this.#random.between(1, 3);
    do steps.push(this.#step(steps, depth, hasReserve));
    while (this.#stepsLeft > 0 && steps.length < most);
    return steps;
  }

  #step(earlier: StepSpec[], depth: number, hasReserve: boolean): StepSpec {
    const random = this.#random;
    const common = this.#common(earlier, hasReserve);
    const nests = depth < MAX_DEPTH && this.#stepsLeft-- > 1 ? 1 : 0;
    const agent = this.#withAgents ? 5 : 0;
    const nested = { branch: 5 * nests, workflow: 2 * nests };
    const kind = random.weighted({ run: 6, call: 2, agent, approve: 3, ask: 0.6, wait: 1.5, ...nested });
    if (kind === 'approve') return this.#gate(common, earlier);
    if (kind === 'ask')
      return { ...common, kind, keys: { schema: random.maybe(0.5, () => ({ type: 'string' })) } };
    if (kind === 'wait') return this.#wait(common);
    if (kind === 'branch') return this.#branch(common, depth, hasReserve);
    if (kind !== 'workflow') return this.#task(common, kind, earlier);
    return { ...common, kind, optional: random.chance(0.3), child: this.workflow(depth + 1) };
  }

  #common(earlier: StepSpec[], hasReserve: boolean): CommonSpec {
    const random = this.#random;
    const rarely = <const Value>(chance: number, make: () => Value): Value | undefined =>
      random.maybe(chance * this.#spice, make);
    const needs = earlier
      .filter((_, at) => random.chance(at === earlier.length - 1 ? 0.65 : 0.2))
      .map(({ id }) => id);
    return {
      id: `s${++this.#named}`,
      needs: needs.length > 0 ? needs : undefined,
      join: needs.length > 0 ? rarely(0.25, () => random.of('any', 'always')) : undefined,
      if: rarely(0.15, () => this.#condition(needs)),
      timeoutMs: rarely(0.15, () => random.of(1000, 3000, 15_000)),
      onFailure: rarely(0.4, () => random.of('continue', 'continue', 'fail', 'fail', 'hold')),
      limits: rarely(0.2, () => drawBounds(random)),
      summary:
        hasReserve && this.#withAgents
          ? random.maybe(0.25, () => ({ maxCost: random.of(DIME, undefined) }))
          : undefined,
    };
  }

  #condition(needs: string[]): CommonSpec['if'] {
    const names = this.#random.among(needs);
    if (names === undefined || this.#random.chance(0.3)) return { text: 'inputs.flag' };
    return { text: `steps.${names}.status ${this.#random.of('==', '!=')} 'succeeded'`, names };
  }

  #task(common: CommonSpec, kind: TaskSpec['kind'], earlier: StepSpec[]): TaskSpec {
    const random = this.#random;
    const need = earlier.find(({ id }) => common.needs?.includes(id));
    const goesOn = kind === 'agent' && need?.kind === 'agent' && random.chance(0.5);
    const field = random.of('output', 'output', 'outputFile', 'log');
    return {
      ...common,
      kind,
      access: random.maybe(0.3, () => random.of('read', 'none')),
      network: random.maybe(0.3, () => true),
      secret: random.chance(0.08),
      claude: goesOn ? need.claude : kind === 'agent' && random.chance(0.25),
      effect: random.maybe(0.25, () => random.of('idempotent', 'idempotent', 'external', 'none')),
      retries: random.maybe(0.4, () => random.between(1, 2)),
      stop: random.maybe(0.2, () => random.of('interrupt', 'finish')),
      check: random.chance(0.25),
      maxCost: random.maybe(kind === 'agent' ? 0.3 : 0.5, () => random.between(1, 5) * DIME),
      input: need && random.chance(0.5) ? `\${{ steps.${need.id}.${field} }} \${{ feedback }}` : undefined,
      keys: { continue: goesOn ? need.id : undefined },
    };
  }

  #gate(common: CommonSpec, earlier: StepSpec[]): GateSpec {
    const random = this.#random;
    const need = earlier.findLast(({ id }) => common.needs?.includes(id));
    return {
      ...common,
      kind: 'approve',
      approvers: random.maybe(0.1, () => random.of([OWNER, 'bob'], [OWNER], ['bob'])),
      redo: need && random.maybe(0.6, () => random.among([need.id, ...(need.needs ?? [])])),
    };
  }

  #wait(common: CommonSpec): WaitSpec {
    const random = this.#random;
    const { now, workOrders } = this.#neighbourhood;
    const waits = {
      for: () => `${random.between(1, 15)}s`,
      until: () => new Date(now + random.between(-5000, 20_000)).toISOString(),
      signal: () => random.among(SIGNALS)!,
      workOrder: () => random.among(workOrders) ?? 'nowhere',
    };
    const on = random.weighted({ for: 2, until: 1, signal: 3, workOrder: workOrders.length > 0 ? 3 : 0.2 });
    return { ...common, kind: 'wait', keys: { wait: { [on]: waits[on]() } } };
  }

  #branch(common: CommonSpec, depth: number, hasReserve: boolean): BranchSpec {
    const random = this.#random;
    const branch: BranchSpec = { ...common, kind: 'branch', steps: this.#steps(depth + 1, hasReserve) };
    const form = random.weighted({ plain: 2, each: 4, loop: 3 });
    if (form === 'loop') return { ...branch, loop: this.#loop(branch.steps) };
    const each = { members: random.of(0, 2, 2, 3, 3, 4), parallel: random.of(1, 2, undefined) };
    return { ...branch, each: form === 'each' ? each : undefined, clone: random.chance(0.15) };
  }

  #loop(steps: StepSpec[]): BranchSpec['loop'] {
    const random = this.#random;
    const judge = random.maybe(0.8, () => steps.findLast(isTask));
    if (judge) judge.endsLoop = true;
    if (judge && random.chance(0.3)) judge.limits = { attempts: random.between(1, 2) };
    if (judge && random.chance(0.3)) judge.input = `\${{ previous.${judge.id}.output }}`;
    return {
      max: random.between(1, 3),
      until: judge && `steps.${judge.id}.output != '${UNFINISHED}'`,
      everyMs: random.maybe(0.2, () => 2000),
    };
  }
}
