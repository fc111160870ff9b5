import { readFileSync } from 'node:fs';
import { Validator, type Schema } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { SCHEMA_FILE, workflowJsonSchema } from '../../scripts/workflow-schema.ts';
import { check, pin } from '../../src/pin/pin.ts';
import { STEP_SCHEMAS, workflowSchema } from '../../src/workflow/compiler/format.ts';
import { projectFile } from '../support/docs.ts';
import { folderWith } from '../support/files.ts';

const reference = projectFile('docs/workflows.md');
const shipped = (): Schema => JSON.parse(readFileSync(SCHEMA_FILE, 'utf8')) as Schema;

/** An example's first line may be a comment that names its file, so that other examples can use it. */
const examples = [...reference.matchAll(/^```(yaml|js)\n(.*?)^```/gms)].map(
  ([, language, text = ''], index) => {
    const name = /^(?:#|\/\/) ([\w/]+\.\w+)\n/.exec(text)?.[1] ?? `example-${index}.${language}`;
    return [name, text] as const;
  },
);

test.each(examples.map(([name]) => name).filter((name) => name.endsWith('.yaml')))(
  'the reference example %s compiles and fits the shipped schema',
  async (name) => {
    const pinned = await pin(name, folderWith(Object.fromEntries(examples)));
    expect((await check(pinned)).workflow.body.steps).not.toEqual([]);
    expect(new Validator(shipped(), '7').validate(pinned.definition.workflows[name]).errors).toEqual([]);
  },
);

test('the reference names every key', () => {
  const keys = [workflowSchema, ...Object.values(STEP_SCHEMAS)].flatMap(({ shape }) => Object.keys(shape));
  expect(keys.filter((key) => !reference.includes(`\`${key}\``))).toEqual([]);
});

test('the shipped schema is current (`npm run generate` writes it)', () => {
  expect(shipped()).toEqual(workflowJsonSchema());
});

test('the shipped schema finds an unknown key in a nested step', () => {
  const isValid = (step: object): boolean =>
    new Validator(shipped(), '7').validate({ steps: { a: { steps: { step } } } }).valid;
  expect([isValid({ run: 'x', needs: 'a' }), isValid({ run: 'x', need: 'a' })]).toEqual([true, false]);
});
