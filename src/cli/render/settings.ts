import type { Settings } from '../../pin/shipped.ts';
import { oneLine } from '../text/escape.ts';
import { dim, yellow } from '../text/style.ts';

/** What a workflow was filled in with. `remedy` says how to give a test command where there is none. */
export function settingRows(
  { install, test, agent, model }: Settings = {},
  remedy = 'Name a command with -i test=COMMAND.',
): string[][] {
  const rows: [string, string | undefined][] = [
    ['Install', install === '' ? 'nothing' : install && oneLine(install)],
    ['Test', test === '' ? yellow(`none, so nothing is tested. ${remedy}`) : test && oneLine(test)],
    ['Agent', agent && oneLine(model ? `${agent} (${model})` : agent)],
  ];
  return rows.flatMap(([name, text]) => (text ? [[dim(name), text]] : []));
}
