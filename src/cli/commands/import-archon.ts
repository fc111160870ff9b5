import { existsSync, lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { importArchon } from '../../import/archon/import.ts';
import { readText } from '../../pin/files.ts';
import type { Context } from '../context.ts';
import { badUsage } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { isReport, renderFields, renderImport, renderWorkflowReport } from '../render/import-report.ts';

const MAX_NAMED_FILES = 5;

export function archon(
  _context: Context,
  path: string,
  flags: { out: string; defaults?: string; force?: true },
): Outcome {
  const { out, defaults, force } = flags;
  if (out === '' || obstacleTo(out)) throw badUsage('--out must name a folder, such as .praxis/workflows.');
  const userFolder = process.env.ARCHON_HOME || join(homedir(), '.archon');
  const { workflows, config, files } = importArchon({ path, defaults, userFolder });
  for (const report of workflows) files.set(`reports/${report.stem}.md`, renderWorkflowReport(report));
  if (config.length > 0)
    files.set('reports/config.yaml.md', renderFields('config.yaml', "Archon's settings.", config));

  const taken = [...files].filter(([file, text]) => wouldLose(join(out, file), text)).map(([file]) => file);
  const replacesSource = taken.some((file) => [resolve(out, file), resolve(out)].includes(resolve(path)));
  if (replacesSource || resolve(out).split(sep).includes('.archon'))
    throw badUsage(
      "--out would write among Archon's own files. Name another folder, such as .praxis/workflows.",
    );
  if (taken.length > 0 && !force) {
    const names = taken.slice(0, MAX_NAMED_FILES);
    const more = taken.length > names.length ? ` and ${taken.length - names.length} more` : '';
    throw badUsage(
      `Nothing was written: ${out} has other versions of ${names.join(', ')}${more}. --force replaces them.`,
    );
  }

  for (const [file, text] of files) {
    mkdirSync(dirname(join(out, file)), { recursive: true });
    writeFileSync(join(out, file), text);
  }
  const stale = workflows
    .map(({ stem }) => `${stem}.yaml`)
    .filter((file) => !files.has(file) && existsSync(join(out, file)));
  return {
    json: { workflows, config, files: [...files.keys()].sort(), stale },
    text: () => renderImport(workflows, out, stale),
    exitCode: workflows.every(({ file }) => file) ? EXIT.done : EXIT.refused,
  };
}

/** What keeps a folder from being there or being made. */
function obstacleTo(folder: string): string | undefined {
  if (existsSync(folder)) return statSync(folder).isDirectory() ? undefined : folder;
  return dirname(folder) === folder ? undefined : obstacleTo(dirname(folder));
}

/** It refuses a place that no file can take. A link is one, since writing would change a file elsewhere. */
function wouldLose(path: string, text: string): boolean {
  const obstacle =
    obstacleTo(dirname(path)) ?? (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false && path);
  if (obstacle)
    throw badUsage(`Nothing was written: ${obstacle} is in the way. Move it, or name another --out.`);
  if (!existsSync(path)) return false;
  const reading = readText(path);
  return !('text' in reading && (reading.text === text || (isReport(text) && isReport(reading.text))));
}
