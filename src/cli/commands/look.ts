// The commands that only read.

import { quote } from 'shlex';
import type { HistoryEntry, WorkOrderView } from '../../protocol/views.ts';
import { existingWork, listWorkOrders, wholeStatus, type Context } from '../context.ts';
import { print, terminalWidth, type Outcome } from '../output.ts';
import { CUT_NOTICE, paintDiff } from '../render/material.ts';
import { commandLines, renderExplanation, renderList, renderStatus } from '../render/work-order.ts';
import { oneLine } from '../text/escape.ts';
import { localTime } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { dim } from '../text/style.ts';
import { withMaterial, withMaterialText } from './recorded.ts';

const STATUS_ROWS = 60;

export async function list(
  context: Context,
  flags: { open?: boolean; search?: string; state?: string },
): Promise<Outcome> {
  const { search } = flags;
  const state = flags.state?.toUpperCase() as WorkOrderView['run']['state'] | undefined;
  const workOrders = await listWorkOrders(context, flags.open ? 'open' : 'all', { search, state });
  const none =
    search || state
      ? 'No work order matches.'
      : addressed(`No ${flags.open ? 'open ' : ''}work orders. Start one with: praxis run FILE`);
  return {
    json: { workOrders },
    text: () => (workOrders.length > 0 ? renderList(workOrders, Date.now()) : none),
  };
}

export async function status(context: Context, id: string, flags: { all?: boolean }): Promise<Outcome> {
  const whole = await wholeStatus(existingWork(context, id));
  const height = flags.all ? Infinity : STATUS_ROWS;
  return {
    json: whole,
    text: () => renderStatus(whole, { now: Date.now(), width: terminalWidth(), height }),
  };
}

export async function why(context: Context, id: string, step?: string): Promise<Outcome> {
  const explanation = await context.praxis.query({
    type: 'why',
    workOrderId: existingWork(context, id).id,
    step,
  });
  return { json: explanation, text: () => renderExplanation(explanation) };
}

export async function diff(context: Context, id: string, step?: string): Promise<Outcome> {
  const view = await context.praxis.query({ type: 'diff', workOrderId: existingWork(context, id).id, step });
  if (context.json) return { json: view };
  // A pipe gets the patch exactly, so that `git apply` can take it.
  if (process.stdout.isTTY) print(paintDiff(view.diff) || 'No changes.');
  else process.stdout.write(view.diff);
  if (view.diff === '' && step === undefined) print(await otherBranches(context, id), process.stderr);
  if (view.truncated) print(CUT_NOTICE, process.stderr);
  return { json: view };
}

/** Where the work is, when it is not in the work order's own workspace. */
async function otherBranches(context: Context, id: string): Promise<string> {
  const { steps, workspace } = await wholeStatus(existingWork(context, id));
  const others = steps.filter(({ branch }) => branch !== undefined && branch !== workspace?.branch);
  const commands = others.map(({ path }) => `praxis diff ${id} ${quote(path)}`);
  return commands.length > 0 ? `These steps work on branches of their own:\n${commandLines(commands)}` : '';
}

export async function history(context: Context, id: string, flags: { material?: boolean }): Promise<Outcome> {
  const workOrderId = existingWork(context, id).id;
  const entries: HistoryEntry[] = [];
  let cursor: string | undefined;
  do {
    const page = await context.praxis.query({ type: 'history', workOrderId, cursor });
    const shown = flags.material
      ? await withMaterial(context.praxis, page.entries, digestOf, workOrderId)
      : page.entries;
    if (context.json) entries.push(...shown);
    else print(shown.map(historyLines).join('\n'));
    cursor = page.nextCursor;
  } while (cursor);
  return { json: { entries } };
}

function digestOf({ type, event }: HistoryEntry): string | undefined {
  return type === 'human.decided' ? (event.materialDigest as string) : undefined;
}

function historyLines(entry: HistoryEntry): string {
  return withMaterialText(`${dim(localTime(entry.at))}  ${oneLine(entry.text)}`, entry);
}
