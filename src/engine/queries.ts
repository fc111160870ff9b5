// Questions about work orders. An answer never shows what is not yet durable.

import { requireApprovedContract } from '../core/commands/contract.ts';
import { isBelow, locate, rootIdOf } from '../core/names.ts';
import type { Outcome } from '../core/outcome.ts';
import type { WorkOrder, Workspace } from '../core/state.ts';
import { contains, currentRun, isBraked, rootOrder } from '../core/tree.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { QueryOf, QueryResults } from '../protocol/queries.ts';
import type { DiffView, Explanation, Status, WorkOrderView } from '../protocol/views.ts';
import type { OrderRow } from '../store/store.ts';
import { isWithin } from '../workflow/step-path.ts';
import { unknownOrder, type Coordinator } from './coordinator.ts';
import type { LiveTree } from './live-tree.ts';
import { diffOf } from './material.ts';
import { viewOf } from './order-rows.ts';
import {
  explainEnded,
  explainFolder,
  explainOrder,
  explainOutcome,
  explainStep,
} from './views/explanation.ts';
import { isSettled, orderView } from './views/order.ts';
import { endedSteps, liveSteps, mergeSteps, type Keyed } from './views/steps.ts';
import { Watch } from './watch.ts';

const STEPS_PER_PAGE = 1000;
const ORDERS_PER_PAGE = 100;
const ROWS_PER_SEARCH = 2000;

type Paged = Pick<QueryOf<'status'>, 'workOrderId' | 'cursor' | 'limit'>;

export class Queries {
  readonly #coordinator: Coordinator;

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  async status({ workOrderId, cursor: after = '', limit = STEPS_PER_PAGE }: Paged): Promise<Status> {
    const { ports, supervisor } = this.#coordinator;
    const open = await this.#whileOpen(workOrderId, (live, order, view) => {
      const { root } = currentRun(order);
      const steps = liveSteps(live.tree, root, { after, limit: limit + 1 }, (id) =>
        supervisor.activityOf(id),
      );
      return {
        view,
        steps,
        root: live.journal.root,
        key: root.key,
        path: root.path,
        revision: String(live.tree.revision),
      };
    });
    const { view, steps, root, key, path } = open ?? (await this.#closed(workOrderId));
    const rows = key === undefined ? [] : await ports.store.resultsBelow(root, key, after, limit + 1);
    const all = mergeSteps(steps, endedSteps(rows, path));
    const page = all.slice(0, limit);
    return {
      ...view,
      revision: open?.revision,
      steps: page.map(([, step]) => step),
      nextCursor: all.length > limit ? page.at(-1)![0] : undefined,
    };
  }

  async wait(query: Paged, signal: AbortSignal): Promise<Status> {
    const { workOrderId } = query;
    const rootId = rootIdOf(workOrderId);
    using watch = new Watch(this.#coordinator, rootId, signal);
    for (;;) {
      const live = this.#coordinator.peek(rootId);
      const order = live?.tree.orders.get(workOrderId);
      // Most commits leave it unsettled, which is much cheaper to see than a status is to build.
      if (!order || live!.broken || isSettled(live!.tree, order)) {
        const status = await this.status(query);
        const follows =
          status.settled &&
          status.state !== 'CLOSED' &&
          Boolean(this.#coordinator.peek(rootId)?.facts.standings.size);
        if (status.settled && !follows) return status;
        // A dependency may have closed, and moved this one on, since its status was taken.
        if (follows && !(await this.#dependencyMoves(workOrderId, watch, new Set())) && !watch.hasNews)
          return status;
      }
      await watch.news();
    }
  }

  /** Whether a work order that this one waits for, however indirectly, can still move by itself. */
  async #dependencyMoves(workOrderId: string, watch: Watch, seen: Set<string>): Promise<boolean> {
    const tree = this.#coordinator.peek(rootIdOf(workOrderId))?.tree;
    const order = tree?.orders.get(workOrderId);
    if (!tree || !order || seen.has(workOrderId)) return false;
    seen.add(workOrderId);
    const { root } = currentRun(order);
    const waiting = [...tree.waiting].filter(
      (node) => node.awaits && !isBraked(node) && contains(root, node),
    );
    for (const other of new Set(
      waiting.flatMap(({ awaits }) => ('workOrder' in awaits! ? [awaits.workOrder] : [])),
    )) {
      watch.also(rootIdOf(other));
      const { settled, state } = await this.status({ workOrderId: other, limit: 1 });
      if (!settled || state === 'CLOSED' || (await this.#dependencyMoves(other, watch, seen))) return true;
    }
    return false;
  }

  async why({ workOrderId, step }: QueryOf<'why'>): Promise<Explanation> {
    const reasons = await this.#whileOpen(workOrderId, ({ tree, facts }, order, view) => {
      const { root } = currentRun(order);
      if (step === undefined)
        return [...explainOrder(tree, order, view), ...explainFolder(facts, order, root)];
      const node = tree.nodes.get(root.path + step);
      if (!node || node.phase === 'ended') return undefined;
      return [...explainStep(order, node, view), ...explainFolder(facts, order, node)];
    });
    if (reasons) return { reasons };
    const row = await this.#coordinator.row(workOrderId);
    if (step === undefined) return { reasons: explainEnded(viewOf(row)) };
    const key = await this.#coordinator.using(rootIdOf(workOrderId), async (live) =>
      this.#keyOf(live, row, step),
    );
    const [found] = endedSteps(await this.#coordinator.ports.store.results(row.root, [key]), row.path);
    return {
      reasons: found
        ? explainOutcome(workOrderId, found[1])
        : [{ text: `${step} has not been reached.`, commands: [] }],
    };
  }

  async inputs({ workOrderId }: QueryOf<'inputs'>): Promise<QueryResults['inputs']> {
    await this.#coordinator.row(workOrderId);
    return this.#coordinator.using(rootIdOf(workOrderId), async ({ tree }) => {
      const order = tree.orders.get(workOrderId);
      if (!order)
        throw new PraxisError(
          'WRONG_STATE',
          `${workOrderId} is a closed child. "praxis history" has its inputs.`,
        );
      const { inputs, workflow } = currentRun(order);
      return { values: inputs, schemas: workflow.inputs };
    });
  }

  /** A search reads a bounded number of rows for each page, so that it keeps nobody else waiting. */
  async list(
    query: QueryOf<'list'>,
    isVisible: (view: WorkOrderView) => Promise<boolean>,
  ): Promise<QueryResults['list']> {
    const { filter, cursor, state, limit = ORDERS_PER_PAGE } = query;
    const { ports, commits } = this.#coordinator;
    const search = query.search?.trim().toLowerCase() ?? '';
    await this.#coordinator.recovered;
    await commits.confirmed();
    const most = (search || state ? Math.max(limit, ROWS_PER_SEARCH) : limit) + 1;
    const rows = await ports.store.orders(filter, Number(cursor) || Number.MAX_SAFE_INTEGER, most);
    const workOrders: WorkOrderView[] = [];
    for (const [at, row] of rows.entries()) {
      if (workOrders.length === limit || at === most - 1)
        return { workOrders, nextCursor: String(rows[at - 1]!.root) };
      const view = viewOf(row);
      const isFound = [view.workOrderId, view.name, view.source, view.startedBy].some((text) =>
        text.toLowerCase().includes(search),
      );
      if (isFound && (!state || view.run.state === state) && (await isVisible(view))) workOrders.push(view);
    }
    return { workOrders };
  }

  async diff({ workOrderId, step }: QueryOf<'diff'>): Promise<DiffView> {
    const { ports } = this.#coordinator;
    const row = await this.#coordinator.row(workOrderId);
    return this.#coordinator.using(rootIdOf(workOrderId), async (live) => {
      requireApprovedContract(live.tree);
      const workspace = await this.#workspaceOf(live, row, step);
      if (workspace.clone && !workspace.base)
        throw new PraxisError('WRONG_STATE', 'Its workspace has not been made yet.');
      const diff = await diffOf(ports, live.tree, currentRun(rootOrder(live.tree)), workspace);
      if (diff) return diff;
      throw new PraxisError(
        'NO_REPOSITORY',
        `${workOrderId} works in a folder that is not in a git repository, so it has no diff.`,
      );
    });
  }

  /** The innermost workspace around a step, whether that step is live or has ended. */
  async #workspaceOf(live: LiveTree, row: OrderRow, step: string | undefined): Promise<Workspace> {
    const run = currentRun(rootOrder(live.tree));
    const key = step === undefined ? row.key : this.#keyOf(live, row, step);
    const path = step === undefined ? row.path.slice(0, -1) : row.path + step;
    const around = [...live.tree.nodes.values()].filter(
      (node) => node.phase !== 'ended' && isBelow(key, node.key),
    );
    const innermost = around.reduce((a, b) => (b.key.length >= a.key.length ? b : a), run.root);
    const keys = Array.from(key, (_, end) => key.slice(0, end + 1)).filter(
      (at) => at.length > innermost.key.length,
    );
    const rows = await this.#coordinator.ports.store.results(row.root, keys);
    const outcomes = rows
      .map(({ body }) => JSON.parse(body) as Outcome)
      .filter((at) => at.clone && isWithin(path, at.path));
    const clone = outcomes.toSorted((a, b) => b.path.length - a.path.length)[0]?.clone;
    return clone
      ? { ...innermost.workspace, clone: { ...clone, from: '' }, base: clone.base }
      : innermost.workspace;
  }

  #keyOf({ tree }: LiveTree, row: OrderRow, step: string): string {
    const key = locate(currentRun(rootOrder(tree)), row.path + step)?.key;
    if (key !== undefined) return key;
    throw new PraxisError(
      'NOT_FOUND',
      `There is no step ${step}. "praxis status ${row.id}" lists its steps.`,
    );
  }

  /** Undefined for a closed work order, which is answered from its rows without being loaded. */
  async #whileOpen<Result>(
    workOrderId: string,
    read: (live: LiveTree, order: WorkOrder, view: WorkOrderView) => Result,
  ): Promise<Result | undefined> {
    const coordinator = this.#coordinator;
    const rootId = rootIdOf(workOrderId);
    if (!coordinator.peek(rootId) && !(await this.#coordinator.row(workOrderId)).open) return undefined;
    const result = await coordinator.using(rootId, (live) =>
      live.consult(({ tree, now }) => {
        const order = tree.orders.get(workOrderId);
        return order && !order.closure
          ? read(live, order, orderView(tree, order, coordinator.ports.home, now))
          : undefined;
      }),
    );
    await coordinator.commits.confirmed();
    return result;
  }

  async #closed(
    workOrderId: string,
  ): Promise<{ view: WorkOrderView; steps: Keyed[]; root: number; key?: string; path: string }> {
    const { store } = this.#coordinator.ports;
    const row = await store.order(workOrderId);
    if (!row) throw unknownOrder(workOrderId);
    const { root, key, path } = row;
    // When the step that owns a child is redone, the new child's results take the place of the old one's.
    const [owner] = path ? await store.results(root, [key]) : [];
    const replaced =
      owner && (owner.stale || (JSON.parse(owner.body) as Outcome).childWorkOrderId !== workOrderId);
    return {
      view: viewOf(row),
      steps: [],
      root,
      key: replaced ? undefined : key,
      path,
    };
  }
}
