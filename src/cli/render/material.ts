// What a person decides on. Nothing is dropped from it: unsafe characters are shown, not stripped.

import type { DiffView, Material } from '../../protocol/views.ts';
import { visible } from '../text/escape.ts';
import { indent, lines, paragraphs, phrases } from '../text/layout.ts';
import { bold, cyan, dim, green, red, yellow } from '../text/style.ts';

export const CUT_NOTICE = 'This diff was cut at the size limit. The workspace holds more than is shown.';

export function renderMaterial(material: Material, repeatsHeading: string): string {
  const repeats = material.repeats.map((path) => `  ${visible(path)}`);
  return paragraphs(
    lines(
      bold(visible(material.title)),
      dim(visible(phrases(material.step, ...subjectParts(material.subject)))),
    ),
    ...material.sections.map(({ heading, text }) =>
      quoted(visible(heading), visible(text.replace(/\n$/, ''))),
    ),
    ...material.diffs.map(renderChanges),
    repeats.length > 0 && lines(yellow(repeatsHeading), ...repeats),
  );
}

/** The subject of a start or a rerun ends with the plan's digest and the inputs. */
function subjectParts(subject: string): string[] {
  const [, run, digest, inputs] = /^(?:(\S+) )?([\da-f]{64}) (\{.*\})$/s.exec(subject) ?? [];
  if (!digest) return [subject];
  return [run ?? '', `plan ${digest}`, inputs === '{}' ? '' : `inputs ${inputs}`];
}

/** The margin keeps a step's text from passing for a heading or a prompt of ours. */
function quoted(heading: string, text: string): string {
  return lines(bold(heading), indent(text, dim('│ ')));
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
  let inHeader = false;
  const paintLine = (line: string): string => {
    // Only its place tells the header "--- a/file" from a removed line that starts with two dashes.
    inHeader = line.startsWith('diff ') || (inHeader && !line.startsWith('@@'));
    if (inHeader) return line.startsWith('diff ') ? bold(line) : dim(line);
    if (line.startsWith('@@')) return cyan(line);
    if (line.startsWith('+')) return green(line);
    return line.startsWith('-') ? red(line) : line;
  };
  return visible(diff.replace(/\n$/, '')).split('\n').map(paintLine).join('\n');
}
