// The grammar of the commands that bring in what other programs wrote.

import { from, type Command, type Define } from './grammar.ts';

const mission = () => import('./commands/import-mission.ts');

export function defineImport(define: Define, program: Command): void {
  const parent = program.command('import').description('bring in what another program wrote');
  define(
    'finite-v1 <file>',
    "keep an AIWS mission's journal or export, read-only",
    from(mission, 'importMission'),
    parent,
  ).option('--id <id>', 'refuse unless this is its missionId');
}
