// The reports of an import from Archon.

import type { WorkflowReport } from '../../import/archon/import.ts';
import type { FieldReport, Outcome } from '../../import/archon/ledger.ts';
import { oneLine } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { columns, indent, lines, paragraphs } from '../text/layout.ts';
import { code, literal, markdownTable } from '../text/markdown.ts';

const MAX_SHOWN_REASONS = 3;

const SIGNATURE = '<!-- Written by `praxis import archon`, and replaced by the next import. -->';

export const isReport = (text: string): boolean => text.startsWith(SIGNATURE);

const having = (fields: FieldReport[], outcome: Outcome): FieldReport[] =>
  fields.filter((field) => field.outcome === outcome);

/** A note has names between backticks, and all else in it is plain text. */
function noteText(note = ''): string {
  const pieces = oneLine(note).split('`');
  return pieces
    .map((piece, index) =>
      index % 2 === 1 && index < pieces.length - 1 ? code(piece) : piece.replace(/\S.*\S|\S/, literal),
    )
    .join('');
}

function section(title: string, headings: string[], rows: string[][]): string | undefined {
  return rows.length > 0 ? `## ${title}\n\n${markdownTable(headings, rows)}` : undefined;
}

export function renderFields(title: string, summary: string, fields: FieldReport[]): string {
  const place = (node: string): string => (node === '' ? 'The workflow' : code(node));
  const rows = (chosen: FieldReport[]): string[][] =>
    chosen.map(({ node, field, note }) => [place(node), code(field), noteText(note)]);
  const refused = having(fields, 'refused');
  const carried = [...Map.groupBy(having(fields, 'carried'), ({ node }) => node)];
  return `${paragraphs(
    SIGNATURE,
    `# ${literal(title)}`,
    summary,
    section(
      'What refuses the workflow',
      ['Where', 'Field', 'Why'],
      rows(refused.filter(({ blocks }) => blocks)),
    ),
    section('Refused', ['Where', 'Field', 'Why'], rows(refused.filter(({ blocks }) => !blocks))),
    section('Changed', ['Where', 'Field', 'How'], rows(having(fields, 'changed'))),
    section(
      'Carried',
      ['Where', 'Fields'],
      carried.map(([node, own]) => [place(node), own.map(({ field }) => code(field)).join(', ')]),
    ),
  )}\n`;
}

export function renderWorkflowReport({ name, source, file, fields }: WorkflowReport): string {
  const summary = file
    ? `${code(source)} is imported as ${code(file)}. What differs for every workflow is in Praxis's docs/archon.md.`
    : `${code(source)} is not imported.`;
  return renderFields(name, summary, fields);
}

export function renderImport(workflows: WorkflowReport[], folder: string, stale: string[]): string {
  const imported = workflows.filter(({ file }) => file);
  const table = columns(
    [
      ['Fields of', 'carried', 'changed', 'refused'],
      ...imported.map(({ name, fields }) => [
        oneLine(name),
        ...(['carried', 'changed', 'refused'] as const).map((outcome) =>
          String(having(fields, outcome).length),
        ),
      ]),
    ],
    [1, 2, 3],
  );
  const refusals = workflows
    .filter(({ file }) => !file)
    .map(({ name, fields }) => {
      const reasons = fields.filter(({ blocks }) => blocks).slice(0, MAX_SHOWN_REASONS);
      const said = reasons.map(({ node, field, note }) =>
        oneLine(`${node ? `${node}, ` : ''}${field}: ${note}`),
      );
      return lines(`${oneLine(name)} is refused:`, indent(lines(...said)));
    });
  return paragraphs(
    imported.length > 0 ? lines(...table) : undefined,
    ...refusals,
    ...stale.map(
      (file) =>
        `${oneLine(folder)}/${file} is left as it was, and can still be run. Delete it if it is an earlier import.`,
    ),
    `Imported ${imported.length} of ${count(workflows.length, 'workflow')}. Every field is accounted for in ${oneLine(folder)}/reports.`,
  );
}
