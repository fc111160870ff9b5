import { resolve } from 'node:path';
import { quote } from 'shlex';
import { runChore } from '../../client/chores.ts';
import type { CheckedExport } from '../../protocol/chores.ts';
import { formatMoney } from '../../workflow/units.ts';
import { existingWork, type Context } from '../context.ts';
import { EXIT, type Outcome } from '../output.ts';
import { oneLine, visible } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { lines, phrases } from '../text/layout.ts';
import { bold, cyan, green, red } from '../text/style.ts';

function contents({ workOrderId, name, outcome, cost, journalRows, head, files }: CheckedExport): string {
  return lines(
    phrases(`${bold(oneLine(name))} ${oneLine(workOrderId)}`, outcome.toLowerCase(), formatMoney(cost)),
    phrases(
      count(journalRows, 'journal row'),
      count(files.included, 'stored file'),
      files.absent > 0 && `${files.absent} more by digest only`,
    ),
    `Last hash: ${head}`,
  );
}

export async function exportOrder(context: Context, id: string, { out }: { out?: string }): Promise<Outcome> {
  const { home } = context.praxis;
  const workOrderId = existingWork(context, id).id;
  const exported = await runChore({ type: 'export', home: home.root, workOrderId, cwd: process.cwd(), out });
  const file = visible(exported.file);
  return {
    json: exported,
    text: () =>
      'sha256' in exported
        ? `Wrote the mission's original bytes to ${file}.`
        : lines(
            `Wrote ${file}.`,
            contents(exported),
            `Check it anywhere: ${cyan(`praxis verify --file ${quote(file)}`)}`,
          ),
  };
}

export async function verifyExport(file: string): Promise<Outcome> {
  const checked = await runChore({ type: 'check-export', file: resolve(file) });
  if (!('problem' in checked))
    return {
      json: { ...checked, problems: [] },
      text: () => lines(contents(checked), `${green('✓')} No problems.`),
    };
  return {
    json: { problems: [{ text: checked.problem }] },
    text: () => `${red('✗')} ${oneLine(file)}: ${oneLine(checked.problem)}`,
    exitCode: EXIT.refused,
  };
}
