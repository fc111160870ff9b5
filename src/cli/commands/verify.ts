import { existsSync } from 'node:fs';
import { runChore } from '../../client/chores.ts';
import type { Verification } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { Context } from '../context.ts';
import { badUsage } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { oneLine } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { lines } from '../text/layout.ts';
import { bold, green, red } from '../text/style.ts';
import { verifyExport } from './export.ts';

export async function verify(
  { praxis }: Context,
  workOrderId: string | undefined,
  { file }: { file?: string },
): Promise<Outcome> {
  if (file !== undefined && workOrderId !== undefined) throw badUsage('Give an id or --file, not both.');
  if (file !== undefined) return verifyExport(file);
  const { root, database, databaseMark } = praxis.home;
  // A mistyped home must not pass for a sound one.
  if (!existsSync(database) && !existsSync(databaseMark))
    throw new PraxisError('NOT_FOUND', `There is nothing to verify: nothing has run in ${root}.`);
  const verification = await runChore({ type: 'verify', home: root, workOrderId });
  return {
    json: verification,
    text: () => renderVerification(verification),
    exitCode: verification.problems.length > 0 ? EXIT.refused : EXIT.done,
  };
}

function renderVerification({ checked, problems }: Verification): string {
  return lines(
    `Checked ${count(checked.workOrders, 'work order')}, ${count(checked.journalRows, 'journal row')} and ${count(checked.files, 'stored file')}.`,
    ...problems.map(
      ({ workOrderId, text }) =>
        `${red('✗')} ${workOrderId ? `${bold(oneLine(workOrderId))}  ` : ''}${oneLine(text)}`,
    ),
    problems.length === 0 ? `${green('✓')} No problems.` : `${count(problems.length, 'problem')}.`,
  );
}
