import type { HistoryEntry } from '../../protocol/views.ts';
import { existingWork, type Context } from '../context.ts';
import { print, type Outcome } from '../output.ts';
import { oneLine } from '../text/escape.ts';
import { localTime } from '../text/format.ts';
import { dim } from '../text/style.ts';
import { withMaterial, withMaterialText } from './recorded.ts';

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
