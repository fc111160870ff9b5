import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import widthOf from 'fast-string-width';
import { describe, expect, test } from 'vitest';
import { renderMaterial } from '../../src/cli/render/material.ts';
import { buildReport, renderReport } from '../../src/cli/render/report.ts';
import { renderProgress } from '../../src/cli/render/work-order.ts';
import { oneLine, readable, safeJson, visible } from '../../src/cli/text/escape.ts';
import { wrap } from '../../src/cli/text/layout.ts';
import { code, codeBlock, literal } from '../../src/cli/text/markdown.ts';
import type { StepView } from '../../src/protocol/views.ts';
import { STEP_STATUSES, type StepStatus } from '../../src/workflow/vocabulary.ts';
import { ESC, statusView, stepView } from './fixtures.ts';

const STEERS_TERMINAL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

const hostileText = fc
  .array(
    fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(ESC, '[2J', ']0;', '\r', '\u009b', '\u202e', '\b'),
    ),
  )
  .map((pieces) => pieces.join(''));

function tickets(statuses: StepStatus[]): StepView[] {
  const members = statuses.flatMap((status, index) => [
    stepView(`tickets[${index}]`, {
      kind: 'branch',
      status,
      item: `票 ${index} `.repeat(index),
      cost: '250000',
    }),
    stepView(`tickets[${index}].code`, { kind: 'agent', status, output: `Mended ${index}` }),
  ]);
  return [stepView('tickets', { kind: 'each', status: 'running' }), ...members];
}

function progress(steps: StepView[], width: number, height: number): string[] {
  return stripVTControlCharacters(renderProgress(statusView(steps), { now: 0, width, height })).split('\n');
}

describe('text from outside', () => {
  test('cannot steer a terminal', async () => {
    await fc.assert(
      fc.property(hostileText, (text) => {
        for (const escape of [visible, readable, oneLine, safeJson, literal]) {
          expect(escape(text)).not.toMatch(STEERS_TERMINAL);
        }
      }),
    );
  });

  test('keeps its value in JSON', async () => {
    await fc.assert(fc.property(hostileText, (text) => JSON.parse(safeJson(text)) === text));
  });

  test('loses nothing in the material of a decision, and cannot pass for a heading there', () => {
    const diff = `+safe${ESC}]0;rm -rf${ESC}\\\r+admin\u202e\n`;
    const sections = [{ heading: 'plan', text: 'fine\nChanges\nNone.' }];
    const diffs = [{ tree: 't', commit: 'c', diff, truncated: true }];
    const shown = stripVTControlCharacters(
      renderMaterial({ title: 'T', subject: 's', sections, diffs, repeats: [] }, ''),
    );
    expect(shown).toContain('│ +safe␛]0;rm -rf␛\\␍+admin<U+202E>');
    expect(shown).toContain('│ Changes\n│ None.');
    expect(shown).toContain('cut at the size limit');
  });

  test('stays text in Markdown', () => {
    expect(literal('![x](http://e) <b>\n# a|b')).toBe('\\!\\[x\\](http\\://e) \\<b\\> \\# a\\|b');
    expect(literal('3.6s')).toBe('3.6s');
    expect(literal('1. first')).toBe('1\\. first');
    expect(code('a`b')).toBe('`` a`b ``');
    expect(codeBlock('```\n# out')).toBe('````text\n```\n# out\n````');
  });
});

describe('the tree of steps', () => {
  test('nests by path, and hides the engine steps that were skipped', () => {
    const steps = [
      stepView('fix', { kind: 'loop' }),
      stepView('fix[0]', { kind: 'branch' }),
      stepView('fix[0].code'),
      stepView('fixture'),
      stepView('@accept.tests'),
      stepView('@accept', { status: 'skipped' }),
    ];
    expect(progress(steps, 80, 24).slice(1, -1)).toEqual([
      '  ✓ fix',
      '    ✓ fix[0]',
      '      ✓ fix[0].code',
      '  ✓ fixture',
      '  ✓ @accept.tests',
    ]);
  });

  test('fits any terminal', async () => {
    const statuses = fc.array(fc.constantFrom(...STEP_STATUSES), { maxLength: 60, size: 'max' });
    await fc.assert(
      fc.property(
        statuses,
        fc.integer({ min: 20, max: 140 }),
        fc.integer({ min: 4, max: 60 }),
        (list, width, height) => {
          const rows = progress(tickets(list), width, height);
          expect(rows.length).toBeLessThanOrEqual(height);
          expect(Math.max(...rows.map((row) => widthOf(row)))).toBeLessThanOrEqual(width);
        },
      ),
    );
  });

  test('folds what is finished or not begun, and keeps what is held', () => {
    const many = (status: StepStatus): StepStatus[] => Array.from({ length: 100 }, () => status);
    const shown = progress(tickets([...many('succeeded'), 'held', ...many('pending')]), 100, 10).join('\n');
    expect(shown).toMatch(/100 succeeded\n.*tickets\[100\] +held.*\n.*tickets\[100\]\.code.*\n.*100 pending/);
  });
});

test('the report gives each member, and what needs a decision with its command', () => {
  const steps = tickets(['succeeded', 'held']);
  Object.assign(steps[1]!, { item: 'a|b', branch: 'praxis/w1-0' });
  steps[4]!.error = { kind: 'exit', message: 'Tests are *red*' };
  const commands = ["praxis retry w1 'tickets[1].code'"];
  const hold = {
    holdId: 'x',
    reason: 'STEP_FAILED',
    step: 'tickets[1].code',
    message: 'It failed.',
    since: 0,
  } as const;
  const report = renderReport(
    buildReport(statusView(steps, { holds: [{ ...hold, commands }] }), { reasons: [] }),
  );
  expect(report).toContain('# backlog: held');
  expect(report).toContain('- `tickets`: 1 succeeded, 1 held');
  expect(report).toContain('| `tickets[0]` | a\\|b | succeeded | $0.25 | `praxis/w1-0` | Mended 0 |');
  expect(report).toContain('- `tickets[1].code` (exit): Tests are \\*red\\*');
  expect(report).toContain(`\`\`\`sh\n${commands[0]}\n\`\`\``);
});

test('wrapping breaks after spaces, cuts only what is too wide, and drops nothing', () => {
  expect(wrap('one two three\n\n日本語のテキスト', 8)).toBe('one two \nthree\n\n日本語の\nテキスト');
});
