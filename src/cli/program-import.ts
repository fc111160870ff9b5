// The grammar of the commands that bring in what other programs wrote.

import { from, type Command, type Define } from './grammar.ts';

const archon = () => import('./commands/import-archon.ts');
const mission = () => import('./commands/import-mission.ts');

export function defineImport(define: Define, program: Command): void {
  const parent = program.command('import').description('bring in what another program wrote');
  define('archon <path>', 'convert a workflow of Archon, or a .archon folder', from(archon, 'archon'), parent)
    .requiredOption('--out <folder>', 'where the workflows go, such as .praxis/workflows')
    .option('--defaults <checkout>', 'a checkout of Archon, for the commands that are built into it')
    .option('--force', 'replace files that differ');
  define(
    'finite-v1 <file>',
    "keep an AIWS mission's journal or export, read-only",
    from(mission, 'importMission'),
    parent,
  ).option('--id <id>', 'refuse unless this is its missionId');
}
