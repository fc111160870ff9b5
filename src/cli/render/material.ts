// What a person decides on. Nothing is dropped from it: unsafe characters are shown, not stripped.

import type { DiffView, Material } from '../../protocol/views.ts';
import { visible } from '../text/escape.ts';
import { indent, lines, paragraphs, phrases, wrap } from '../text/layout.ts';
import { bold, cyan, dim, green, red, yellow } from '../text/style.ts';

const MARGIN = '│ ';

export const CUT_NOTICE = 'This diff was cut at the size limit. The workspace holds more than is shown.';

export function renderMaterial(material: Material, repeatsHeading: string): string {
  const repeats = material.repeats.map((path) => `  ${visible(path)}`);
  return paragraphs(
    lines(
      bold(visible(material.title)),
      dim(visible(phrases(material.step, ...subjectParts(material.subject)))),
    ),
    ...material.sections.map(renderSection),
    ...material.diffs.map(renderChanges),
    ...(material.notes ?? []).map(renderSection),
    repeats.length > 0 && lines(yellow(repeatsHeading), ...repeats),
  );
}

/** As it is kept, with each diff's SHA-256 in place of its text. */
export function renderRecorded({ diffs, ...material }: Material): string {
  const changes = diffs.map(({ branch, tree, commit, diff }) => ({
    heading: `Changes${branch ? ` on ${branch}` : ''}`,
    text: `tree ${tree}\ncommit ${commit}\nSHA-256 of the diff ${diff}`,
    format: 'code' as const,
  }));
  const sections = [...material.sections, ...changes];
  return renderMaterial(
    { ...material, sections, diffs: [] },
    'Finished external steps that could run again:',
  );
}

function renderSection({ heading, text, format }: Material['sections'][number]): string {
  const title = heading === 'Warning' ? yellow(heading) : visible(heading);
  if (format === 'diff') return quoted(title, paintDiff(text));
  if (format === 'code') return quoted(title, visible(text.replace(/\n$/, '')));
  // The terminal's own wrapping would cut words, and lose the margin.
  const width = (process.stdout.columns || Infinity) - MARGIN.length;
  return quoted(title, wrap(visible(text.replace(/\n$/, '')), width));
}

/** The subject of a start or a rerun ends with the plan's digest and the inputs, and that of a change with the new plan's. */
function subjectParts(subject: string): string[] {
  const [, changed] = /^(?:[\da-f]{64} ){2}([\da-f]{64})$/.exec(subject) ?? [];
  if (changed) return [`plan ${changed}`];
  const [, limited, revision] = /^(\S+) \S* (?:workOrder|run|step|operation) (\d+)$/.exec(subject) ?? [];
  if (limited) return [limited, `revision ${revision} of these limits`];
  const [, run, digest, inputs] = /^(?:(\S+) )?([\da-f]{64}) (\{.*\})$/s.exec(subject) ?? [];
  if (!digest) return [subject];
  return [run ?? '', `plan ${digest}`, inputs === '{}' ? '' : `inputs ${inputs}`];
}

/** The margin keeps a step's text from passing for a heading or a prompt of ours. */
function quoted(heading: string, text: string): string {
  return lines(bold(heading), indent(text, dim(MARGIN)));
}

function renderChanges(view: DiffView): string {
  const heading = `Changes${view.branch ? ` on ${visible(view.branch)}` : ''}`;
  return paragraphs(
    quoted(heading, paintDiff(view.diff) || dim('None.')),
    view.uncommitted && quoted('Of those, not yet committed', paintDiff(view.uncommitted)),
    view.truncated && yellow(CUT_NOTICE),
  );
}

export function paintDiff(diff: string): string {
  let linesLeft = 0;
  const paintLine = (line: string): string => {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      linesLeft = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      return cyan(line);
    }
    // Only its place tells the header "--- a/file" from a removed line that starts with two dashes.
    if (line.startsWith('diff ')) linesLeft = 0;
    if (linesLeft <= 0 || line.startsWith('\\')) return line.startsWith('diff ') ? bold(line) : dim(line);
    // A line of context counts on both sides.
    linesLeft -= /^[+-]/.test(line) ? 1 : 2;
    if (line.startsWith('+')) return green(line);
    return line.startsWith('-') ? red(line) : line;
  };
  return visible(diff.replace(/\n$/, '')).split('\n').map(paintLine).join('\n');
}
