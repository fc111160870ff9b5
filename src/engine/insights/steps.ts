// One level of a run's steps at a time. Only the steps on a page are read from the store.

import { childKey, positionOf, stepKey } from '../../core/names.ts';
import type { Node } from '../../core/state.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { InsightResults, Members, StepLine } from '../../protocol/insights.ts';
import type { QueryOf } from '../../protocol/queries.ts';
import type { StepView } from '../../protocol/views.ts';
import type { OrderRow } from '../../store/store.ts';
import { textOf } from '../../workflow/evaluate.ts';
import type { Step } from '../../workflow/plan.ts';
import { STEP_STATUSES, type StepStatus } from '../../workflow/vocabulary.ts';
import type { Coordinator } from '../coordinator.ts';
import { endedSteps, liveSteps } from '../views/steps.ts';
import type { Chronicle } from './chronicle.ts';
import type { RunRecord } from './orders.ts';
import { oldestFirst } from './paging.ts';

const LABEL_CHARACTERS = 80;
/** A branch's output is put together from no more results than this. */
const MAX_PARTS = 200;

/** An index or an id. Those of the engine's own steps may have a dot, as `@accept.tests` does. */
const PATH_PART = /\[\d+\]|@[^[]*|[^.[]+|\[/g;

interface Place {
  step: Step;
  key: string;
}

interface Reached extends Place {
  status: StepStatus;
}

const opened = (step: Step): Step => (step.kind === 'workflow' ? step.child.body : step);

function placeIn({ step, key }: Place, part: string): Place | undefined {
  const outer = opened(step);
  if ('body' in outer)
    return /^\[\d/.test(part)
      ? { step: outer.body, key: childKey(key, Number(part.slice(1, -1))) }
      : undefined;
  if (outer.kind !== 'branch') return undefined;
  const position = positionOf(outer, part);
  return position === undefined
    ? undefined
    : { step: outer.steps[position]!, key: stepKey(key, outer, position) };
}

const viewsByRoot = new WeakMap<Node, { events: number; views: Map<string, StepView> }>();

/** Thousands of members may wait at once, and a page asks several times between two commits. */
function liveViews({ tree, events }: Chronicle, root: Node): Map<string, StepView> {
  const known = viewsByRoot.get(root);
  if (known?.events === events) return known.views;
  const views = new Map(liveSteps(tree, root, { after: '', limit: Infinity }, () => undefined));
  viewsByRoot.set(root, { events, views });
  return views;
}

export class StepFinder {
  readonly #coordinator: Coordinator;
  readonly #chronicle: Chronicle;
  readonly #row: OrderRow;
  readonly #run: RunRecord;
  /** When the step that owns a child is redone, the new child's steps take the place of the old one's. */
  readonly #replaced: boolean;
  /** By key, the steps that have not ended. */
  readonly #live: Map<string, StepView>;

  constructor(coordinator: Coordinator, chronicle: Chronicle, row: OrderRow) {
    this.#coordinator = coordinator;
    this.#chronicle = chronicle;
    this.#row = row;
    this.#run = chronicle.orders.of(row.id).runs.at(-1)!;
    const { key, path } = this.#run.root;
    this.#replaced = chronicle.staleSince(key) > this.#run.since;
    const root = this.#replaced ? undefined : chronicle.tree.nodes.get(path);
    this.#live = root ? liveViews(chronicle, root) : new Map();
  }

  async inside(query: QueryOf<'steps'>): Promise<InsightResults['steps']> {
    const all = this.#reachedIn(this.#locate(query.step)).filter(
      ({ status }) => status === (query.status ?? status),
    );
    const { items, nextCursor } = oldestFirst(all, query);
    const members = items.map((place) => this.#membersOf(place));
    const keys = items.map(({ key }) => key).filter((key) => !this.#live.has(key));
    const rows = await this.#coordinator.ports.store.results(this.#row.root, keys);
    const ended = new Map(rows.flatMap((row) => endedSteps([row], this.#run.root.path)));
    const steps = items.map(({ key }, at) => lineOf(this.#liveAt(key) ?? ended.get(key)!, members[at]));
    return { steps, total: all.length, nextCursor };
  }

  async one(path: string): Promise<InsightResults['step']> {
    const place = this.#locate(path);
    const members = this.#membersOf(place);
    const live = this.#liveAt(place.key);
    const paused = live !== undefined && this.#nodeOf(live)?.paused === true;
    const step = live ?? (await this.#ended(place.key));
    return { step, paused, members };
  }

  /** What a running step is doing changes without a commit. */
  #liveAt(key: string): StepView | undefined {
    const view = this.#live.get(key);
    const attempt = view && this.#nodeOf(view)?.task?.attempt;
    return attempt ? { ...view, activity: this.#coordinator.supervisor.activityOf(attempt.id) } : view;
  }

  async #ended(key: string): Promise<StepView | undefined> {
    const { store } = this.#coordinator.ports;
    const { root } = this.#row;
    const [own] = this.#replaced ? [] : await store.results(root, [key]);
    if (!own) return undefined;
    const parts = await store.resultsBelow(root, key, '', MAX_PARTS);
    return endedSteps([own, ...parts], this.#run.root.path)[0]![1];
  }

  #locate(path = ''): Place {
    let place: Place | undefined = this.#run.root;
    for (const [part] of path.matchAll(PATH_PART)) place &&= placeIn(place, part);
    if (place) return place;
    throw new PraxisError(
      'NOT_FOUND',
      `There is no step ${path}. "praxis status ${this.#row.id}" lists its steps, with the index of each pass and member.`,
    );
  }

  #nodeOf({ path }: StepView): Node | undefined {
    return this.#chronicle.tree.nodes.get(this.#run.root.path + path);
  }

  #reachedIn({ step, key: parent }: Place): Reached[] {
    if (this.#replaced) return [];
    const storedStatus = this.#chronicle.statusesBelow(parent);
    const reached: Reached[] = [];
    const add = (inner: Step, key: string): boolean => {
      const status = this.#live.get(key)?.status ?? storedStatus(key);
      return status !== undefined && reached.push({ step: inner, key, status }) > 0;
    };
    const branch = opened(step);
    if ('body' in branch) while (add(branch.body, childKey(parent, reached.length)));
    else if (branch.kind === 'branch')
      for (const [position, inner] of branch.steps.entries()) add(inner, stepKey(parent, branch, position));
    return reached;
  }

  #membersOf(place: Place): Members | undefined {
    const { step, key } = place;
    if (!('body' in step)) return undefined;
    const members = this.#reachedIn(place);
    const live = this.#live.get(key);
    const inside = live && this.#nodeOf(live)?.inside;
    const counts = new Map<StepStatus, number>();
    for (const { status } of members) counts.set(status, (counts.get(status) ?? 0) + 1);
    return {
      opened: inside?.opened ?? members.findLastIndex(({ status }) => status !== 'stale') + 1,
      expected:
        inside && (step.kind === 'loop' ? step.max + (inside.extraPasses ?? 0) : inside.items?.length),
      tally: STEP_STATUSES.flatMap((status) =>
        counts.has(status) ? { status, count: counts.get(status)! } : [],
      ),
    };
  }
}

function lineOf(view: StepView, members: Members | undefined): StepLine {
  const { path, kind, status, attempts, cost, startedAt, endedAt, activity, childWorkOrderId, item } = view;
  const label = item === undefined ? undefined : textOf(item).slice(0, LABEL_CHARACTERS).toWellFormed();
  return {
    path,
    kind,
    status,
    attempts,
    cost,
    startedAt,
    endedAt,
    activity,
    childWorkOrderId,
    label,
    members,
  };
}
