// What the demo and its scripted agent both need to know.

import { join } from 'node:path';

export const SOURCE_FILE = 'slug.mjs';
export const FEEDBACK_LABEL = 'From the review:';

function slugModule(expression: string): string {
  return `export function slug(title) {\n  return ${expression};\n}\n`;
}

export const VERSIONS = {
  broken: slugModule("title.toLowerCase().replace(' ', '-')"),
  halfMended: slugModule("title.toLowerCase().replaceAll(' ', '-')"),
  mended: slugModule("(title.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-')"),
};

export const TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { slug } from './${SOURCE_FILE}';

test('a title becomes a slug', () => {
  assert.equal(slug('Hello, Durable World!'), 'hello-durable-world');
});
`;

/** Files that the agent leaves outside its workspace, as evidence that does not come from the engine. */
export function marks(folder: string): { midway: string; edits: string } {
  return { midway: join(folder, 'midway'), edits: join(folder, 'edits') };
}
