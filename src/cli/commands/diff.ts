import { quote } from 'shlex';
import { existingWork, wholeStatus, type Context } from '../context.ts';
import { print, type Outcome } from '../output.ts';
import { CUT_NOTICE, paintDiff } from '../render/material.ts';
import { commandLines } from '../render/work-order.ts';

export async function diff(context: Context, id: string, step?: string): Promise<Outcome> {
  const view = await context.praxis.query({ type: 'diff', workOrderId: existingWork(context, id).id, step });
  if (context.json) return { json: view };
  // A pipe gets the patch exactly, so that `git apply` can take it.
  if (process.stdout.isTTY) print(paintDiff(view.diff) || 'No changes.');
  else process.stdout.write(view.diff);
  if (step === undefined && (view.diff === '' || !view.branch))
    print(await otherBranches(context, id), process.stderr);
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
