import { schemaProblem } from '../../workflow/json-schema.ts';
import type { WaitStep } from '../../workflow/plan.ts';
import { parseDuration, parseTime } from '../../workflow/units.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import type { Event } from '../events.ts';
import { NotLoaded, type Context } from '../facts.ts';
import { ValueError } from '../outputs.ts';
import type { Node, WorkOrder } from '../state.ts';
import { isBraked, lineage } from '../tree.ts';
import { end, fail } from './endings.ts';

export function beginWait({ now }: Context, node: Node, step: WaitStep, value: string): Event {
  const waiting = { type: 'step.waiting', step: node.path } as const;
  if (step.on === 'signal') return { ...waiting, signal: value };
  if (step.on === 'workOrder') {
    if (ordersAround(node).some(({ id }) => id === value))
      throw new ValueError(`It cannot wait for ${value}, which contains it.`);
    return { ...waiting, workOrder: value };
  }
  const time = step.on === 'for' ? parseDuration(value) : parseTime(value);
  if (time !== undefined) return { ...waiting, until: step.on === 'for' ? now + time : time };
  const example = step.on === 'for' ? 'a duration such as 2h' : 'a time such as 2027-03-01T09:00:00Z';
  throw new ValueError(`"${value}" is not ${example}.`);
}

export function advanceWait(context: Context, node: Node): Event[] {
  const { awaits, wakeAt } = node;
  if (awaits)
    return 'signal' in awaits
      ? takeKeptSignal(context, node, awaits.signal)
      : follow(context, node, awaits.workOrder);
  if (wakeAt === undefined || wakeAt > context.now || isBraked(node)) return [];
  return node.task ? [{ type: 'step.requeued', step: node.path, why: 'due' }] : end(node, 'succeeded');
}

function ordersAround(node: Node): WorkOrder[] {
  return [...new Set(lineage(node).map(({ run }) => run.order))];
}

export function dataProblem({ step }: Node, data: Json): string | undefined {
  return 'schema' in step && step.schema !== undefined ? schemaProblem(step.schema, data) : undefined;
}

function takeKeptSignal(context: Context, node: Node, name: string): Event[] {
  const order = ordersAround(node).find(({ signals }) => signals.has(name));
  if (!order) return [];
  const output = order.signals.get(name)![0] as Json;
  const problem = dataProblem(node, output);
  return [
    { type: 'signal.consumed', workOrderId: order.id, name },
    ...(problem
      ? fail(context, node, {
          kind: 'schema',
          message: `the data of signal ${name} does not fit its schema: ${problem}`,
        })
      : end(node, 'succeeded', undefined, { evidence: { output } })),
  ];
}

/** A dependency only reads how the other work order closed. It gives no say over it. */
function follow(context: Context, node: Node, workOrderId: string): Event[] {
  const standing = context.facts.standing(workOrderId);
  if (standing === undefined) throw new NotLoaded({ standing: workOrderId });
  if (standing === null)
    return fail(context, node, { kind: 'other', message: `there is no work order ${workOrderId}` });
  // Its own acceptance counts for nothing here.
  if (standing.state === 'imported')
    return fail(context, node, {
      kind: 'other',
      message: `${workOrderId} is an imported record, which never ends`,
    });
  if (standing.state === 'completed')
    return end(node, 'succeeded', undefined, { evidence: { output: standing.output } });
  return standing.state === 'open'
    ? []
    : fail(context, node, { kind: 'canceled', message: `${workOrderId} was canceled` });
}
