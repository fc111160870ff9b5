// The span of a work order, a run, a step or an attempt. Its ids follow from the journal, so every coordinator
// gives the same ones. It holds names, words of a fixed set and figures, and never a message or a value.

import { hash } from 'node:crypto';
import { localPath } from '../../core/commands/ruling.ts';
import type { EventOf } from '../../core/events.ts';
import { operationId } from '../../core/names.ts';
import type { Attempt, Node, Scope, Tree, WorkOrder } from '../../core/state.ts';
import { currentRun, isTopLevel, rootOrder } from '../../core/tree.ts';
import type { EndStatus } from '../../core/outcome.ts';
import { withoutIndices } from '../../workflow/step-path.ts';
import type { StepError } from '../../workflow/vocabulary.ts';

export interface Span {
  traceId: string;
  spanId: string;
  parentId: string | undefined;
  name: string;
  startedAt: number;
  endedAt: number;
  failed: boolean;
  attributes: Record<string, string | number | boolean | undefined>;
}

type Draft = Omit<Span, 'traceId' | 'spanId' | 'parentId' | 'endedAt'> & { id: string; parent?: string };

const MICROS_PER_DOLLAR = 1e6;

/** A schedule never ends, so each of its ticks is a trace of its own. */
const beginsTrace = ({ owner }: WorkOrder): boolean => !owner || owner.parent!.step.kind === 'schedule';

function traceOf(order: WorkOrder): WorkOrder {
  return beginsTrace(order) ? order : traceOf(order.owner!.run.order);
}

const idOf = (tree: Tree, node: Node): string => (isTopLevel(node) ? node.run.id : operationId(tree, node));

const usageOf = (cost: bigint | string = 0n, tokens?: bigint | string): Span['attributes'] => ({
  'praxis.cost_usd': Number(cost) / MICROS_PER_DOLLAR,
  'praxis.tokens': tokens === undefined ? undefined : Number(tokens),
});

const spentIn = ({ spent }: Scope): Span['attributes'] => usageOf(spent.cost, spent.tokens);

function spanOf(order: WorkOrder, endedAt: number, { id, parent, attributes, ...rest }: Draft): Span {
  const { id: traced, createdAt } = traceOf(order);
  const spanId = (name: string): string => hash('sha256', name).slice(0, 16);
  return {
    ...rest,
    traceId: hash('sha256', `${traced} ${createdAt}`).slice(0, 32),
    spanId: spanId(id),
    parentId: parent && spanId(parent),
    // The clock may have been set back.
    endedAt: Math.max(endedAt, rest.startedAt),
    attributes: {
      'praxis.work_order.id': order.id,
      'praxis.workflow': currentRun(order).workflow.name,
      ...attributes,
    },
  };
}

export function orderSpan(tree: Tree, event: EventOf<'order.closed'>, at: number): Span {
  const order = tree.orders.get(event.workOrderId)!;
  return spanOf(order, at, {
    id: order.id,
    parent: beginsTrace(order) ? undefined : idOf(tree, order.owner!),
    name: `work order ${currentRun(order).workflow.name}`,
    startedAt: order.createdAt,
    failed: false,
    attributes: {
      'praxis.status': event.disposition,
      'praxis.root.id': rootOrder(tree).id,
      ...spentIn(order.scope),
    },
  });
}

export function runSpan(tree: Tree, event: EventOf<'run.ended'>, at: number): Span {
  const order = tree.orders.get(event.workOrderId)!;
  const { id, root, workflow } = currentRun(order);
  return spanOf(order, at, {
    id,
    parent: order.id,
    name: `run ${workflow.name}`,
    startedAt: root.startedAt!,
    failed: event.state === 'FAILED',
    attributes: {
      'praxis.run.id': id,
      'praxis.status': event.state,
      'error.type': event.error?.kind,
      ...spentIn(root.scope),
    },
  });
}

/** The name leaves out the indices, so that a backend can group the passes of a loop. */
const localName = (node: Node): string => withoutIndices(localPath(node));

function stepAttributes({ path, step, run }: Node): Span['attributes'] {
  return { 'praxis.run.id': run.id, 'praxis.step.path': path, 'praxis.step.kind': step.kind };
}

/** `stale` is for a step that a redo or a change took away before it ended. */
export function stepSpan(
  tree: Tree,
  node: Node,
  { status, error }: { status: EndStatus | 'stale'; error?: StepError },
  at: number,
): Span {
  return spanOf(node.run.order, at, {
    id: idOf(tree, node),
    parent: idOf(tree, node.parent!),
    name: `step ${localName(node)}`,
    startedAt: node.startedAt!,
    failed: status === 'failed',
    attributes: {
      ...stepAttributes(node),
      'praxis.operation.id': operationId(tree, node),
      'praxis.status': status,
      'error.type': error?.kind,
    },
  });
}

export function attemptSpan(
  tree: Tree,
  { id, node, purpose }: Attempt,
  { result, charge, uncertain }: EventOf<'attempt.ended'>,
  { startedAt, at }: { startedAt: number; at: number },
): Span {
  const { step } = node;
  const isAgent = step.kind === 'agent' && purpose === 'work';
  return spanOf(node.run.order, at, {
    id,
    parent: idOf(tree, node),
    name: `${purpose === 'check' ? 'check' : 'attempt'} ${localName(node)}`,
    startedAt,
    failed: purpose === 'work' && (result.end === 'failed' || result.end === 'interrupted'),
    attributes: {
      ...stepAttributes(node),
      'praxis.attempt.id': id,
      'praxis.status': result.end,
      'praxis.unknown_effect': uncertain,
      'process.exit.code': result.exitCode,
      'error.type': result.end === 'failed' ? result.error.kind : undefined,
      ...usageOf(charge.cost, charge.tokens),
      ...(isAgent && {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.name': step.agent,
        'gen_ai.request.model': step.model,
      }),
    },
  });
}
