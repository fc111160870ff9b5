import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { importArchon } from '../../import/archon/import.ts';
import type { Context } from '../context.ts';
import { badUsage } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { renderFields, renderImport, renderWorkflowReport } from '../render/import-report.ts';

const MAX_NAMED_FILES = 5;

export function archon(
  _context: Context,
  path: string,
  flags: { out: string; defaults?: string; force?: true },
): Outcome {
  const { out, defaults, force } = flags;
  if (out === '' || statSync(out, { throwIfNoEntry: false })?.isDirectory() === false)
    throw badUsage('--out must name a folder, such as .praxis/workflows.');
  const userFolder = process.env.ARCHON_HOME || join(homedir(), '.archon');
  const { workflows, config, files } = importArchon({ path, defaults, userFolder });

  const sources = [
    resolve(path),
    ...resolve(out)
      .split(sep)
      .filter((part) => part === '.archon'),
  ];
  const taken = [...files].filter(
    ([file, text]) => existsSync(join(out, file)) && readFileSync(join(out, file), 'utf8') !== text,
  );
  if (sources.length > 1 || taken.some(([file]) => [resolve(out, file), resolve(out)].includes(sources[0]!)))
    throw badUsage(
      "--out would write among Archon's own files. Name another folder, such as .praxis/workflows.",
    );
  if (taken.length > 0 && !force) {
    const names = taken.slice(0, MAX_NAMED_FILES).map(([file]) => file);
    const more = taken.length > names.length ? ` and ${taken.length - names.length} more` : '';
    throw badUsage(
      `Nothing was written: ${out} has other versions of ${names.join(', ')}${more}. --force replaces them.`,
    );
  }

  for (const report of workflows) files.set(`reports/${report.stem}.md`, renderWorkflowReport(report));
  if (config.length > 0)
    files.set('reports/config.yaml.md', renderFields('config.yaml', "Archon's settings.", config));
  for (const [file, text] of files) {
    mkdirSync(dirname(join(out, file)), { recursive: true });
    writeFileSync(join(out, file), text);
  }
  return {
    json: { workflows, config, files: [...files.keys()].sort() },
    text: () => renderImport(workflows, out),
    exitCode: workflows.every(({ file }) => file) ? EXIT.done : EXIT.refused,
  };
}
