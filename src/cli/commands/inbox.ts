import type { WorkOrderView } from '../../protocol/views.ts';
import { span } from '../../workflow/units.ts';
import { listWorkOrders, type Context } from '../context.ts';
import { findPerson, type Person } from '../decide/person.ts';
import { print, type Outcome } from '../output.ts';
import { recoveryWarnings } from '../recoveries.ts';
import { commandLines, headline, renderNeeds } from '../render/work-order.ts';
import { oneLine } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { columns, indent, lines, paragraphs } from '../text/layout.ts';
import { dim, yellow } from '../text/style.ts';

const GATE_NAMES = {
  approve: 'gate',
  accept: 'gate',
  ask: 'question',
  change: 'change',
  contract: 'contract',
} as const;

export async function inbox(context: Context): Promise<Outcome> {
  const workOrders = await listWorkOrders(context, 'inbox');
  const json = { workOrders };
  for (const warning of await recoveryWarnings(context.praxis))
    print(`${yellow(addressed(warning))}\n`, process.stderr);
  if (workOrders.length === 0) return { json, text: () => 'Nothing waits for you.' };
  const person = context.json || !process.stdout.isTTY ? undefined : await findPerson(context);
  if (!person?.prompts) {
    return {
      json,
      text: () =>
        paragraphs(...workOrders.map((order) => lines(headline(order), indent(renderNeeds(order))))),
    };
  }
  print(`${paragraphs(...workOrders.map(overview))}\n`);
  const closing = await walk(context, person, workOrders.toReversed());
  return { json, text: () => closing };
}

function overview(order: WorkOrderView): string {
  const waited = (since: number): string => dim(`for ${span(Date.now() - since)}`);
  const rows = [
    ...order.gates.map((gate) => [oneLine(gate.step), GATE_NAMES[gate.kind], waited(gate.since)]),
    ...order.holds.map((hold) => [oneLine(hold.step ?? '(all of it)'), hold.reason, waited(hold.since)]),
  ];
  return lines(headline(order), indent(columns(rows).join('\n')));
}

/** One decision may settle others, so the work order is read again before each. */
async function walk({ praxis }: Context, person: Person, orders: WorkOrderView[]): Promise<string> {
  const { needsOf, offer } = await import('../decide/needs.ts');
  const queue = orders.flatMap((order) =>
    needsOf(order).map(({ id }) => ({ id, work: praxis.work(order.workOrderId) })),
  );
  const moved = new Set<string>();
  let left = 0;
  for (const [position, { id, work }] of queue.entries()) {
    const order = await work.status({ limit: 1 });
    const need = needsOf(order).find((open) => open.id === id);
    if (!need) continue;
    person.tell(`${dim(`${position + 1} of ${queue.length}`)}  ${headline(order)}\n`);
    if (await offer(praxis, person, order, need)) moved.add(work.id);
    else left++;
  }
  return lines(
    left > 0 ? `${count(left, 'decision')} left for later.` : 'That was all.',
    moved.size > 0 &&
      lines('To follow what you set going:', commandLines([...moved].map((id) => `praxis wait ${id}`))),
  );
}
