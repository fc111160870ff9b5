import { join } from 'node:path';
import { expect } from 'vitest';
import { importArchon, type Import } from '../../src/import/archon/import.ts';
import { YamlFile } from '../../src/pin/yaml.ts';
import { folderWith } from '../support/files.ts';
import type { World } from '../support/world.ts';

/** By path under `.archon`. A list is a workflow's nodes, and a map is the workflow less its name. */
export type ArchonFiles = Record<string, string | object>;

type Step = { steps?: Record<string, Step> } & Record<string, unknown>;
type Flow = { steps: Record<string, Step>; agents: Record<string, object> };

export function archonFiles(files: ArchonFiles): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => {
      if (typeof content === 'string') return [join('.archon', path), content];
      const workflow = {
        name: path.split('/').at(-1),
        ...(Array.isArray(content) ? { nodes: content } : content),
      };
      return [`.archon/workflows/${path}.yaml`, JSON.stringify(workflow)];
    }),
  );
}

export function imported(files: ArchonFiles): Import {
  return importArchon({ path: folderWith(archonFiles(files)) });
}

export function blocksOf({ workflows }: Import): string[] {
  return workflows.flatMap(({ fields }) =>
    fields.filter(({ blocks }) => blocks).map(({ node, field, note }) => `${node} ${field}: ${note}`),
  );
}

/** The workflow named `flow`, which must not be refused. */
export function converted(files: ArchonFiles) {
  const result = imported(files);
  expect(blocksOf(result)).toEqual([]);
  const { fields } = result.workflows.find(({ name }) => name === 'flow')!;
  return {
    ...result,
    flow: new YamlFile('flow.yaml', result.files.get('flow.yaml')!).value as unknown as Flow,
    fieldOf: (node: string, field: string) =>
      fields.find((each) => each.node === node && each.field === field),
  };
}

/** Gives the path of `flow`. */
export function importInto(world: World, files: ArchonFiles): string {
  for (const [path, text] of converted(files).files) world.write(join('.praxis/workflows', path), text);
  return '.praxis/workflows/flow.yaml';
}
