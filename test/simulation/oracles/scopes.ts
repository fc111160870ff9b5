// The ledger's scopes, worked out from the blueprint. Their sums are taken afresh from the attempts each time.

import type { Limits } from '../../../src/workflow/vocabulary.ts';
import { hasAgent, type Blueprint, type Bounds } from '../workflows/blueprint.ts';
import type { Level, RunLevel } from '../workflows/paths.ts';
import type { RootRecord } from './record.ts';

const DEFAULT_AGENT_COST = 10_000_000;

export const METERS = ['cost', 'tokens', 'active'] as const;
export type Meter = (typeof METERS)[number];
export type Amounts = Record<Meter, number>;

/** One attempt's line in the books. */
export interface Posting {
  scopes: Scope[];
  fromReserve: boolean;
  /** Whether it uses up `attempts`. */
  counts: boolean;
  used: Amounts;
  /** Zero once it is settled. */
  granted: Amounts;
  /** The part of the cost that was charged for want of a figure. */
  inDoubt: number;
}

export function amountsOf(figures: Partial<Record<Meter, string>> = {}): Amounts {
  const { cost = 0, tokens = 0, active = 0 } = figures;
  return { cost: Number(cost), tokens: Number(tokens), active: Number(active) };
}

export function boundsOf(limits: Limits): Bounds {
  return Object.fromEntries(Object.entries(limits).map(([name, amount]) => [name, Number(amount)]));
}

export class Scope {
  readonly name: string;
  readonly kind: 'workOrder' | 'run' | 'step' | 'operation';
  readonly limits: Bounds;
  readonly postings: Posting[] = [];
  startedAt: number | undefined;

  constructor(name: string, kind: Scope['kind'], limits: Bounds = {}) {
    this.name = name;
    this.kind = kind;
    this.limits = { ...limits };
  }

  get attempts(): number {
    return this.#sum(({ counts }) => Number(counts));
  }

  /** The cost that is spent or reserved from the protected reserve. */
  get reserveTaken(): number {
    return this.#sum(({ fromReserve, used, granted }) =>
      fromReserve ? Math.max(used.cost, granted.cost) : 0,
    );
  }

  /** An agent's `maxCost` counts only what was metered. */
  spent(meter: Meter): number {
    const metersOnly = this.kind === 'operation' && meter === 'cost';
    return this.#sum(({ used, inDoubt }) => used[meter] - (metersOnly ? inDoubt : 0));
  }

  reserved(meter: Meter): number {
    return this.#sum(({ used, granted }) => Math.max(0, granted[meter] - used[meter]));
  }

  #sum(amountOf: (posting: Posting) => number): number {
    return this.postings.reduce((sum, posting) => sum + amountOf(posting), 0);
  }
}

/** A schedule has no default limit, but each of its ticks has. */
function contractLimits(workflow: Blueprint, prefix: string): Bounds | undefined {
  const isOutermost = prefix === '' ? workflow.steps[0]?.kind !== 'schedule' : /^tick\[\d+\]\.$/.test(prefix);
  const isDefault = isOutermost && hasAgent(workflow);
  return isDefault ? { cost: DEFAULT_AGENT_COST, ...workflow.limits } : workflow.limits;
}

export class Scopes {
  readonly #root: RootRecord;
  /** By name, or for an operation by its step's occurrence. */
  readonly #known = new Map<string | object, Scope>();

  constructor(root: RootRecord) {
    this.#root = root;
  }

  all(): Iterable<Scope> {
    return this.#known.values();
  }

  ofOrder(workOrderId: string): Scope | undefined {
    return this.#known.get(workOrderId);
  }

  /** A work order keeps its scope from one run to the next. */
  startRun(prefix: string, runId: string, now: number): void {
    const { workflow } = this.#root.levels(prefix).at(-1) as RunLevel;
    const { id } = this.#root.orderAt(prefix)!;
    this.#open(id, 'workOrder', contractLimits(workflow, prefix)).startedAt ??= now;
    this.#open(runId, 'run', workflow.perRun).startedAt = now;
  }

  /** Every scope that work at this path is charged to. */
  around(path: string): Scope[] {
    const levels = this.#root.levels(path);
    return levels.flatMap((_, depth) => this.#broughtBy(levels.slice(0, depth + 1)));
  }

  ownedBy(path: string): Scope[] {
    return this.#broughtBy(this.#root.levels(path));
  }

  #broughtBy(levels: Level[]): Scope[] {
    const level = levels.at(-1)!;
    if (level.kind === 'run') {
      const { id, runId } = this.#root.orderAt(level.path)!;
      return [this.#known.get(id)!, this.#known.get(runId)!];
    }
    const { step } = level;
    const owner = step.kind === 'branch' && step.each ? 'member' : 'step';
    const scopes =
      step.limits && level.kind === owner ? [this.#open(this.#nameOf(levels), 'step', step.limits)] : [];
    if (step.kind !== 'agent' || !step.maxCost) return scopes;
    const key = this.#root.step(level.path);
    return [...scopes, this.#open(`the maxCost of ${level.path}`, 'operation', { cost: step.maxCost }, key)];
  }

  /** A step's usage accumulates over passes and redos, but each member and each run has its own. */
  #nameOf(levels: Level[]): string {
    const start = levels.findLastIndex(({ kind }) => kind === 'run');
    const parts = levels.slice(start + 1).map((level) => {
      if (level.kind === 'step') return `/${level.step.id}`;
      return level.kind === 'member' ? level.path.slice(level.path.lastIndexOf('[')) : '';
    });
    return this.#root.orderAt(levels[start]!.path)!.runId + parts.join('');
  }

  #open(name: string, kind: Scope['kind'], limits: Bounds | undefined, key: string | object = name): Scope {
    if (!this.#known.has(key)) this.#known.set(key, new Scope(name, kind, limits));
    return this.#known.get(key)!;
  }
}
