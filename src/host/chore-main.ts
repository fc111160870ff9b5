// The process that does one chore for the program that forked it.

import { once } from 'node:events';
import { dryRun } from '../engine/chores/dry-run.ts';
import { coded } from '../engine/engine.ts';
import type { Chore } from '../protocol/chores.ts';
import { errorBody, PraxisError } from '../protocol/errors.ts';
import { homeLayout } from '../protocol/home.ts';
import { verifyHome } from './verify.ts';

async function perform(chore: Chore): Promise<object> {
  if (chore.type === 'verify') return verifyHome(homeLayout(chore.home), chore.workOrderId);
  if (chore.type === 'backup')
    return (await import('./backup/backup.ts')).backUp(homeLayout(chore.home), chore.folder);
  if (chore.type === 'restore')
    return (await import('./backup/restore.ts')).restore(homeLayout(chore.home), chore.folder, chore.digest);
  if (chore.type === 'migrate')
    return (await import('./backup/migrate.ts')).migrate(homeLayout(chore.home), chore.folder);
  if (chore.type === 'export') return (await import('./export.ts')).exportOrder(chore);
  if (chore.type === 'check-export') return (await import('./export.ts')).checkExport(chore.file);
  return dryRun(chore, Date.now());
}

const [chore] = (await once(process, 'message')) as [Chore];
const reply = await perform(chore)
  .catch(coded)
  .then(
    (result) => ({ result }),
    (error: unknown) => {
      if (!(error instanceof PraxisError)) throw error;
      return errorBody(error);
    },
  );
process.send!(reply, () => process.exit(0));
