// Converts what was asked for, and checks each result as `praxis validate` would. It writes nothing.

import { YamlFile } from '../../pin/yaml.ts';
import { MAX_NESTING } from '../../workflow/bounds.ts';
import { compile } from '../../workflow/compile.ts';
import type { Definition } from '../../workflow/plan.ts';
import { quote, WorkflowError } from '../../workflow/problems.ts';
import type { Converted, Placement } from './conversion.ts';
import { Ledger, type FieldReport } from './ledger.ts';
import { Library, type Sources, type WorkflowFile } from './library.ts';
import { convertWorkflow } from './workflow.ts';

export interface WorkflowReport {
  name: string;
  /** What its files are named after. */
  stem: string;
  source: string;
  /** In the output folder. Absent for a workflow that is refused. */
  file?: string;
  fields: FieldReport[];
}

export interface Import {
  workflows: WorkflowReport[];
  /** The fields of Archon's config.yaml. `node` is the file. */
  config: FieldReport[];
  /** By their paths in the output folder. */
  files: Map<string, string>;
}

export function importArchon(sources: Sources): Import {
  const library = new Library(sources);
  const wanted = new Set(library.chosen);
  const done = new Map<string, ReturnType<typeof convertWorkflow>>();
  const converting: WorkflowFile[] = [];
  const convert = (
    file: WorkflowFile,
    placement: Placement,
  ): ReturnType<typeof convertWorkflow> | undefined => {
    if (converting.includes(file) || converting.length > MAX_NESTING) return undefined;
    const key = `${placement} ${file.path}`;
    wanted.add(file);
    converting.push(file);
    const converted = done.get(key) ?? convertWorkflow(library, file, placement, convert);
    converting.pop();
    done.set(key, converted);
    return converted;
  };

  const result: Import = { workflows: [], config: configReports(library), files: new Map() };
  const stems = new Map<string, string>();
  for (const file of wanted) {
    const converted = convert(file, 'own')!;
    const source = library.shown(file.path);
    const twin = stems.get(library.stemOf(file));
    const stem = library.stemOf(file) + (twin ? `.${stems.size}` : '');
    stems.set(stem, source);
    const faults = twin
      ? [`${quote(twin)} has the same name, and is imported instead.`]
      : problemsOf(converted);
    const blocks = faults.map((note): FieldReport => ({
      node: '',
      field: 'file',
      outcome: 'refused',
      note,
      blocks: true,
    }));
    const isImported = !converted.isRefused && faults.length === 0;
    if (isImported) for (const [path, text] of converted.files) result.files.set(path, text);
    const fields = [...blocks, ...converted.fields];
    result.workflows.push({
      name: file.name,
      stem,
      source,
      file: isImported ? converted.path : undefined,
      fields,
    });
  }
  return result;
}

function problemsOf({ path: entry, files, isRefused }: Converted): string[] {
  if (isRefused) return [];
  try {
    const definition: Definition = { entry, workflows: {}, files: {} };
    for (const [path, text] of files) {
      if (path.endsWith('.yaml')) definition.workflows[path] = new YamlFile(path, text).value;
      else definition.files[path] = text;
    }
    compile(definition);
    return [];
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return error.message.split('\n').map((problem) => `The result would not be valid: ${problem}`);
  }
}

function configReports(library: Library): FieldReport[] {
  const ledger = new Ledger();
  const { tiers = {}, aliases = {}, assistants = {} } = library.config;
  for (const { path, document } of library.configFiles) {
    const fields = ledger.open(library.shown(path), document);
    fields.carried('assistant', 'defaultAssistant', 'docs.path', 'commands.folder');
    for (const [key, presets] of Object.entries({ tiers, aliases, assistants }))
      for (const name of Object.keys(presets))
        fields.carried(`${key}.${name}.provider`, `${key}.${name}.model`);
    fields.changed('worktree.baseBranch', 'It is the default of the input `BASE_BRANCH`.');
    fields.refused(
      'worktree.copyFiles',
      'A private clone has only what is committed. Make such files in `setup`.',
    );
    fields.refused(
      'env',
      'The values are not copied. Name each variable in the `secrets` of the steps that need it.',
    );
  }
  return ledger.reports;
}
