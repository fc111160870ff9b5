// The grammar of the commands that bring in what other programs wrote.

import type { Command, Define } from './grammar.ts';

export function defineImport(_define: Define, program: Command): void {
  program.command('import').description('bring in what another program wrote');
}
