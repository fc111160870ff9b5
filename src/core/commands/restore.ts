// What a human says of the time between a backup and its restore, of which the journal knows nothing.

import type { TaskStep } from '../../workflow/plan.ts';
import { formatMoney } from '../../workflow/units.ts';
import type { Decimal } from '../../workflow/vocabulary.ts';
import { scheduleOf, skipTicksUntilNow } from '../decide/schedule.ts';
import type { Event } from '../events.ts';
import { outcomesAt } from '../facts.ts';
import { locate } from '../names.ts';
import type { Hold, Node } from '../state.ts';
import { currentRun, effectOf, holdOf, isEngineStep, isTask, rootOrder } from '../tree.ts';
import { liveRoot, Refusal, type CommandContext, type OnOrder, type Ruling } from './ruling.ts';

export function restoreHold({ tree }: CommandContext): Hold | undefined {
  return holdOf(currentRun(rootOrder(tree)).root, 'RESTORED');
}

/** A step with outside effects that has not ended here, though it may have in the home that was lost. */
export function stepAhead(
  context: CommandContext,
  command: Required<OnOrder>,
): { path: string; step: TaskStep } {
  const { tree, facts } = context;
  const run = currentRun(rootOrder(tree));
  const path = liveRoot(context, command).path + command.step;
  const found = locate(run, path);
  const refuse = (why: string): Refusal => new Refusal('WRONG_STATE', `${command.step} ${why}.`);
  if (!found || isEngineStep(found.step))
    throw new Refusal('NOT_FOUND', `There is no step ${command.step}. Check the workflow for its path.`);
  const { step, key } = found;
  if (!isTask(step) || ['workspace', 'none'].includes(effectOf(tree, step)))
    throw refuse('has no outside effect of its own. Name the commands, calls and agents that had one');
  if (!isExact(run.root, path))
    throw refuse('is in a loop or a fan-out. Say which pass or member, as in fix[2].test');
  const tick = /^tick\[(\d+)\]/.exec(path);
  if (tick && Number(tick[1]) >= (scheduleOf(run.root)?.inside?.opened ?? Infinity))
    throw refuse('is in a tick that came after the backup. Such ticks are skipped, so leave it out');
  const node = tree.nodes.get(path);
  if (node ? node.phase === 'ended' : outcomesAt(facts, [key])[0])
    throw refuse('had ended before the backup. Leave it out');
  return { path, step };
}

/** Every loop and fan-out on the way has its index. */
function isExact(root: Node, path: string): boolean {
  return path.matchAll(/\./g).every(({ index }) => {
    const outer = locate({ root }, path.slice(0, index));
    return !outer || !('body' in outer.step);
  });
}

/** The last word: nothing happened but what has been named. */
export function release(
  context: CommandContext,
  command: OnOrder & { applied: boolean; note: string; spent?: Decimal },
): Ruling {
  const { tree, actor, epoch } = context;
  const { workOrderId, note, spent = '0' } = command;
  const root = liveRoot(context, command);
  const hold = restoreHold(context);
  if (!hold)
    throw new Refusal('INVALID_INPUT', `Name the steps. "praxis why ${workOrderId}" says which are held.`);
  if (root.parent)
    throw new Refusal('WRONG_STATE', `${workOrderId} is a child. Reconcile ${tree.id}, which holds it.`);
  if (command.applied)
    throw new Refusal('INVALID_INPUT', 'Name the steps that took effect after the backup was made.');
  const schedule = scheduleOf(root);
  const events: Event[] = [
    { type: 'restore.reconciled', epoch, by: actor.name, note, spent },
    ...(schedule ? skipTicksUntilNow(context, schedule, 'it may have run before the restore') : []),
    { type: 'hold.resolved', holdId: hold.id, by: actor.name },
  ];
  const sections = [
    { heading: 'RESTORED', text: hold.message },
    { heading: 'Counted as done', text: [...(tree.doneAhead?.keys() ?? [])].join('\n') || 'No step' },
    { heading: 'Spent since the backup', text: formatMoney(BigInt(spent)) },
  ];
  const title = `Let ${workOrderId} go on? Every other step that had not ended will run.`;
  return { events, message: `Released ${workOrderId}.`, review: { title, subject: hold.id, sections } };
}
