import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { span } from '../../src/workflow/units.ts';
import { fieldsOf, valuesIn } from '../../web/src/forms/schema-values.ts';
import { furtherUp } from '../../web/src/inbox/upstream.ts';
import { asSentence, money } from '../../web/src/ui/format.ts';
import { isCheapToParse } from '../../web/src/ui/markdown-bounds.ts';
import { parseDiff } from '../../web/src/ui/parse-diff.ts';
import { piecesOf } from '../../web/src/ui/Visible.tsx';
import { project } from '../support/cli.ts';

test('a diff keeps a mode, a binary file, lines that look like headers and a hunk that was cut', () => {
  const diff = [
    'diff --git a/run b/x.sh b/run b/x.sh',
    'old mode 100644',
    'new mode 100755',
    'diff --git a/logo.png b/logo.png',
    'index 1234567..89abcde 100644',
    'Binary files a/logo.png and b/logo.png differ',
    'diff --git a/notes b/notes',
    '--- a/notes',
    '+++ b/notes',
    '@@ -7,3 +7,90 @@',
    ' diff --git a/fake b/fake',
    '--- a/fake',
    '+++ b/fa',
  ].join('\n');
  const [mode, binary, notes, ...more] = parseDiff(diff, '');
  expect(mode).toMatchObject({
    name: 'run b/x.sh',
    lines: [{ text: 'old mode 100644' }, { text: 'new mode 100755' }],
  });
  expect(binary.lines).toEqual([{ kind: 'note', text: 'Binary files a/logo.png and b/logo.png differ' }]);
  expect(notes.lines.slice(1)).toEqual([
    { kind: 'context', text: 'diff --git a/fake b/fake', before: 7, after: 7 },
    { kind: 'removed', text: '-- a/fake', before: 8 },
    { kind: 'added', text: '++ b/fa', after: 8 },
  ]);
  expect(more).toEqual([]);
});

test('hidden characters are marked, but for those that make up an emoji', () => {
  const shown = (text: string) =>
    piecesOf(text)
      .map((piece) => (piece.isMark ? `<${piece.text}>` : piece.text))
      .join('');
  expect(shown('a\u2066b\u001b[2J\r\u{e0041}\u3164c\u200dd\t\n')).toBe(
    'a<U+2066>b<U+001B>[2J<U+000D><U+E0041><U+3164>c<U+200D>d\t\n',
  );
  expect(shown('👩🏽\u200d💻 ❤\ufe0f\u200d🔥')).toBe('👩🏽\u200d💻 ❤\ufe0f\u200d🔥');
  expect(shown('❤\ufe0f\ufe0f\ufe0f')).toBe('❤\ufe0f<U+FE0F><U+FE0F>');
});

test('Markdown that would freeze the parser is not given to it', () => {
  const hostile = [
    '>'.repeat(5000),
    `${'- 1. '.repeat(500)}x`,
    '*a '.repeat(1000) + ' a*'.repeat(1000),
    'a'.repeat(50_000),
  ];
  expect(hostile.map(isCheapToParse)).toEqual([false, false, false, false]);
  expect(isCheapToParse(`${'-'.repeat(80)}\n\n${'> - Some **bold** and [a link](x).\n\n'.repeat(500)}`)).toBe(
    true,
  );
});

test('a form keeps text as text, leaves out what is optional, and can empty a default', () => {
  const fields = fieldsOf(
    {
      id: { type: 'string' },
      base: { type: 'string', default: 'main' },
      size: { enum: [1, '1'] },
      extra: { type: 'integer' },
      any: { default: null },
    },
    (name) => name !== 'extra',
  );
  expect(valuesIn(fields, new Map(Object.entries({ id: '007', base: '', size: '"1"' })))).toEqual({
    id: '007',
    base: '',
    size: '1',
    any: null,
  });
  expect(() => valuesIn(fields, new Map([['extra', 'many']]))).toThrow(
    /^id: Give a value.\nsize: Give a value.\nextra: /,
  );
});

test('amounts are rounded for a glance, and a small cost is never shown as none', () => {
  expect(['0', '1', '1995000'].map(money)).toEqual(['$0.00', '<$0.01', '$2.00']);
  expect([400, 59_999, 3_660_000, 90_000_000].map(span)).toEqual(['0.4s', '59s', '1h 1m', '1d 1h']);
});

test('a cause becomes a sentence, without altering a name or an expression', () => {
  expect(['it died', 'test failed', '"steps.a" is false'].map(asSentence)).toEqual([
    'It died',
    'test failed',
    '"steps.a" is false',
  ]);
});

test('what leads to a gate is found through the branches around it, without its own needs', () => {
  const needs = {
    plan: [],
    aside: [],
    each: ['plan'],
    'each.draft': [],
    'each.test': ['each.draft'],
    'each.gate': ['each.test'],
  };
  const plan = Object.entries(needs).map(([path, needs]) => ({ path, kind: 'run', needs }));
  expect(furtherUp('each[2].gate', plan)).toEqual(['plan', 'each[2].draft']);
  expect(furtherUp('gone', plan)).toEqual([]);
});

test('the import check keeps the console to the protocol and the workflow format', () => {
  const { cwd } = project({
    'web/src/a.tsx': "import '../../src/protocol/x.ts';\nimport './b.ts';\nimport '../../src/core/y.ts';",
    'src/index.ts': '',
  });
  const script = join(import.meta.dirname, '..', '..', 'scripts', 'check-imports.ts');
  const { stderr } = spawnSync(process.execPath, [script, join(cwd, 'src')], { encoding: 'utf8' });
  expect(stderr).toBe('web/src/a.tsx: web may not import core\n');
});
