import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check, pin } from '../../src/pin/pin.ts';
import { MAX_FILE_BYTES } from '../../src/workflow/bounds.ts';
import { planDigest } from '../../src/workflow/compile.ts';
import { WorkflowError } from '../../src/workflow/problems.ts';
import { folderWith } from '../support/files.ts';
import { idsOf, load, RUN, stepOf } from './support.ts';

const SMALLEST = 'steps: { hello: { run: echo hi } }\n';
const SAMPLE = `inputs:
  issue: { type: string, default: none }
limits: { cost: $5, elapsed: 2d }
steps:
  build: &build
    run: |
      echo one
      echo two
    env: { ISSUE: "\${{ inputs.issue }}" }
  fix:
    needs: [build]
    loop: { max: 3, until: steps.test.exitCode == 0 }
    steps:
      code: { agent: claude, promptFile: prompt.md }
      test: { <<: *build, needs: code }
`;
const PROMPT = 'Fix this:\n${{ inputs.issue }}\n';

test('line endings, a byte order mark and the folder change neither the plan nor its digest', async () => {
  const crlf = (text: string): string => text.replaceAll('\n', '\r\n');
  const plan = await load({ 'main.yaml': SAMPLE, 'prompt.md': PROMPT });
  expect(stepOf(plan, 'build')).toMatchObject({ command: 'echo one\necho two\n' });
  for (const save of [crlf, (text: string) => `\uFEFF${text}`, (text: string) => `\uFEFF${crlf(text)}`]) {
    const saved = await load({ 'main.yaml': save(SAMPLE), 'prompt.md': save(PROMPT) });
    expect(saved).toEqual(plan);
    expect(planDigest(saved)).toBe(planDigest(plan));
  }
});

describe('YAML as people write it', () => {
  test('text keeps its spelling where YAML would see a number or a boolean', async () => {
    const plan = await load({
      'main.yaml': `limits: { cost: 0.30, tokens: 200k }
steps:
  a: { run: true, if: true, env: { PORT: 8080, VERSION: 1.10, MODE: 0755, CI: TRUE, EMPTY: , ID: 12345678901234567890 } }
output: { env: { version: 1.10 } }`,
    });
    const env = {
      PORT: ['8080'],
      VERSION: ['1.10'],
      MODE: ['0755'],
      CI: ['TRUE'],
      EMPTY: [],
      ID: ['12345678901234567890'],
    };
    expect(stepOf(plan, 'a')).toMatchObject({ command: 'true', if: { source: 'true' }, env });
    expect(plan.workflow.limits).toEqual({ cost: '300000', tokens: '200000' });
    expect(plan.workflow.body.output).toEqual({ literal: { env: { version: 1.1 } } });
  });

  test('written keys win over merged ones, and an anchor may be used often', async () => {
    const many = Array.from({ length: 500 }, (_, index) => `  s${index}: *base\n`).join('');
    const plan = await load({
      'main.yaml': `x-base: &base { run: base, timeout: 1s }
x-slow: &slow { timeout: 2s, stop: finish }
steps:\n  a: { run: own, <<: [*base, *slow] }\n${many}`,
    });
    expect(stepOf(plan, 'a')).toMatchObject({ command: 'own', timeoutMs: 1000, stop: 'finish' });
    expect(idsOf(plan)).toHaveLength(501);
  });

  test('JSON may be indented with tabs', async () => {
    const folder = folderWith({ 'w.json': JSON.stringify({ $schema: 'x', steps: { a: RUN } }, null, '\t') });
    expect(idsOf(await check(await pin('w.json', folder)))).toEqual(['a']);
  });
});

describe('a problem is shown with its file, line and remedy', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, n) => `k${n}: &k${n} [${(n ? `*k${n - 1}, ` : 'x, ').repeat(9)}]`,
  );
  const mergeBomb = Array.from(
    { length: 12 },
    (_, n) => `k${n}: &k${n} { <<: [${(n ? `*k${n - 1}, ` : '{a: 1}, ').repeat(9)}] }`,
  );
  const others = {
    'typo.md': 'Line one\nand ${{ inputs.none }}',
    'binary.md': new Uint8Array([0xff, 0xfe, 0x61, 0x00]),
    'lib/a.mjs': "export const f = 1;\nimport './helper';",
    'lib/helper.mjs': '',
    'lib/broken.mjs': 'export function f() {\n',
    'lib/child.yaml': 'steps:\n  a:\n    rnu: x',
  };

  test.each([
    [
      'steps:\n  a:\n    run: x\n    timeot: 1h',
      /^main.yaml:4:5: Unknown key `timeot`. Did you mean `timeout`\?$/,
    ],
    ['steps:\n  a:\n\trun: x', /^main.yaml:3:1: .*tab.*Use spaces/],
    ['steps:\n  a: { run: x }\n  a: { run: y }', /^main.yaml:3:3: .*`a` is written twice/],
    ['steps:\n  a:\n    run: x\n    needs:\n      - b', /^main.yaml:5:9: `a` needs `b`/],
    ['x-a: &a\n  timeout: 5\nsteps:\n  a: { run: x, <<: *a }', /^main.yaml:2:3: `timeout` must be/],
    ['steps:\n  a: { ask: ${{ run.id }} }', /^main.yaml:2:\d+: .*in quotes/],
    ['steps:\n  a:\n    run: ! grep x y', /^main.yaml:3:\d+: .*leading `!`/],
    ['steps:\n  a:\n    run: x\n    if: !inputs.x', /^main.yaml:4:9: .*leading `!`/],
    [`${SMALLEST}output: 12345678901234567890`, /^main.yaml:2:9: .*too many digits/],
    [`${SMALLEST}---\n${SMALLEST}`, /^main.yaml:2:1: A file holds one document/],
    [`name:\u00A0x\n${SMALLEST}`, /^main.yaml:1:1: .*no-break space/],
    [`\`\`\`yaml\n${SMALLEST}\`\`\``, /^main.yaml:1:1: .*Markdown fence/],
    [
      'steps:\n  a: { run: x, env: { LIST: a,b } }',
      /^main.yaml:2:31: .*a comma ends a value, so `b` is read as a key/,
    ],
    ['', /^main.yaml:1:1: The workflow must be a map/],
    ['steps: &s\n  a: *s', /^main.yaml:2:6: .*leads back to itself/],
    [bomb.join('\n'), /^main.yaml:7:\d+: Aliases stand for more than/],
    [mergeBomb.join('\n'), /^main.yaml:\d:\d+: Aliases stand for more than/],
    ['steps:\n  a: { workflow: ./main.yaml }', /^main.yaml:2:8: The workflow includes itself/],
    ['steps:\n  a: { workflow: lib/child.yaml }', /^lib.child.yaml:3:5: .*Did you mean `run`/],
    ['steps:\n  a: { agent: claude, promptFile: typo.md }', /^typo.md:2:5: Unknown input `none`/],
    [
      'steps:\n  a: { agent: claude, promptFile: tpyo.md }',
      /^main.yaml:2:23: .*not exist. Did you mean `typo.md`/,
    ],
    ['steps:\n  a: { agent: claude, promptFile: lib }', /^main.yaml:2:23: `lib` is a folder/],
    ['steps:\n  a: { agent: claude, promptFile: binary.md }', /^main.yaml:2:23: .*Save it as UTF-8/],
    ['steps:\n  a: { call: lib/a.mjs#f }', /^lib.a.mjs:2:9: .*Did you mean `helper.mjs`/],
    ['steps:\n  a: { call: lib/broken.mjs#f }', /^lib.broken.mjs:\d:\d+: .*syntax error/],
  ])('case %#', async (text, message) => {
    await expect(load({ ...others, 'main.yaml': text })).rejects.toThrow(message);
  });

  test('a file that is too large is not read', async () => {
    await expect(load({ 'main.yaml': new Uint8Array(MAX_FILE_BYTES + 1) })).rejects.toThrow(
      'larger than 16 MiB',
    );
  });
});

describe('pinning', () => {
  test('follows children, prompts and relative imports, each from the file that names it', async () => {
    const folder = folderWith({
      'flows/main.yaml': 'steps: { a: { steps: { b: { workflow: sub/child.yaml } } } }',
      'flows/sub/child.yaml':
        'steps: { c: { call: ../../lib/a.ts#f }, d: { agent: claude, promptFile: p.md } }',
      'flows/sub/p.md': 'Go',
      'lib/a.ts': `import type { T } from './types.ts'; import 'node:fs'; export * from './b%20c.mjs';
        export const f = (): Promise<T> => import('./late.mjs').catch(() => import('./absent.mjs'));`,
      'lib/b c.mjs': "import './a.ts'; import data from './data.json' with { type: 'json' };",
      'lib/data.json': '{}',
      'lib/late.mjs': '',
      'lib/unused.mjs': '',
    });
    const pinned = await pin('flows/main.yaml', folder);
    const modules = ['../lib/a.ts', '../lib/b c.mjs', '../lib/data.json', '../lib/late.mjs'];
    expect(pinned.folder).toBe(join(folder, 'flows'));
    expect(Object.keys(pinned.definition.files).sort()).toEqual([...modules, 'sub/p.md']);
    const plan = await check(pinned);
    expect(Object.keys(plan.modules).sort()).toEqual(modules);
    expect(plan.modules['../lib/a.ts']).toBe(readFileSync(join(folder, 'lib/a.ts'), 'utf8'));
  });

  test('finds a name in the nearest .praxis/workflows above the folder', async () => {
    const folder = folderWith({ '.praxis/workflows/nightly.yml': SMALLEST, 'src/nightly/file': '' });
    expect((await pin('nightly', join(folder, 'src'))).definition.entry).toBe('nightly.yml');
    await expect(pin('nihgtly', join(folder, 'src'))).rejects.toThrow('Did you mean `nightly`?');
    await expect(pin('src', folder)).rejects.toThrow('is a folder');
  });

  test('copies an object, and keeps the paths of this machine out of it', async () => {
    const folder = folderWith({ 'f.mjs': 'export default () => 1;' });
    const step = { call: join(folder, 'f.mjs'), needs: undefined };
    const pinned = await pin({ steps: { a: step } }, folder);
    expect(step.call).toBe(join(folder, 'f.mjs'));
    step.call = 'changed';
    expect(pinned.definition.workflows).toStrictEqual({ workflow: { steps: { a: { call: 'f.mjs' } } } });
    expect(stepOf(await check(pinned), 'a')).toMatchObject({ module: 'f.mjs', export: 'default' });
  });

  test('refuses an object that is not JSON', async () => {
    const cycle: Record<string, unknown> = {};
    cycle.self = cycle;
    const refused = (call: unknown): Promise<unknown> => pin({ steps: { a: { call } } }, '.');
    await expect(refused(() => 1)).rejects.toThrow(
      'workflow: steps.a.call: A workflow holds only JSON, but this is a function',
    );
    await expect(refused(cycle)).rejects.toThrow('contains itself');
    await expect(refused(new Date())).rejects.toThrow('an instance of Date');
    await expect(refused(Number.NaN)).rejects.toThrow('this is NaN');
  });
});

test('any bytes give a plan or a located refusal', async () => {
  const fragment = fc.oneof(
    fc.string({ maxLength: 3 }),
    fc.constantFrom('', '\n', '*build', '${{', '[', ': ', '<<: ', '~', '1'),
  );
  const edit = fc.tuple(fc.nat(SAMPLE.length), fc.nat(8), fragment);
  const damaged = fc
    .array(edit, { minLength: 1, maxLength: 2 })
    .map((edits) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), SAMPLE),
    );
  const property = fc.asyncProperty(fc.oneof(fc.uint8Array(), damaged, damaged), async (content) => {
    const outcome: unknown = await load({ 'main.yaml': content, 'prompt.md': PROMPT }).catch(
      (error: unknown) => error,
    );
    if (outcome instanceof WorkflowError)
      expect(outcome.message).toMatch(/^(main.yaml|prompt.md)(:\d+:\d+: |: .*UTF-8)/);
    else expect(outcome).toHaveProperty('format', 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
