import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate, ExpressionError, textOf } from '../../src/workflow/evaluate.ts';
import type { Json } from '../../src/workflow/vocabulary.ts';
import { planOf, refusalOf, RUN, stepOf } from './support.ts';

const around = (step: object): object => ({
  inputs: { issue: {}, 'dry-run': {} },
  steps: {
    first: RUN,
    'unit-tests': { ...RUN, needs: 'first' },
    aside: RUN,
    step: { needs: 'unit-tests', ...step },
  },
});

describe('at load', () => {
  test.each([
    ['steps.first.exitCode == 0 && steps.first.log != ""', [{ id: 'first', fields: ['exitCode', 'log'] }]],
    ['steps["unit-tests"]["error"].kind == "timeout"', [{ id: 'unit-tests', fields: ['error'] }]],
    ['size(steps.first) > 0', [{ id: 'first', fields: ['status', 'output', 'exitCode', 'log', 'error'] }]],
    ['${{ has(steps.first.output.ok) }}', [{ id: 'first', fields: ['output'] }]],
    ['[{"a": 1}].all(steps, steps.a == 1) && [1].exists(item, item == 1)', []],
    ['cel.bind(result, steps.first.output, result == feedback)', [{ id: 'first', fields: ['output'] }]],
  ])('%s reads %j', (condition, reads) => {
    expect(stepOf(planOf(around({ ...RUN, if: condition })), 'step').if?.reads).toMatchObject(reads);
  });

  test.each([
    ['steps.aside.output == ""', 'Add it to the `needs` of `step`'],
    ['steps.step.output == ""', 'no result until it has ended'],
    ['steps.frist.output == ""', 'Did you mean `first`?'],
    ['steps.first.exitcode == 0', 'Did you mean `exitCode`?'],
    ['steps.first.status == "success"', '`success` is not a status'],
    ['"timeuot" != steps.first.error.kind', 'Did you mean `timeout`?'],
    ['steps.unit-tests.exitCode == 0', 'Write `steps["unit-tests"]`'],
    ['inputs.dry-run', 'Write `inputs["dry-run"]`'],
    ['steps[inputs.issue].output', 'a fixed id'],
    ['size(steps) > 0', 'a fixed id'],
    ['inputs.isue', 'Did you mean `issue`?'],
    ['issue', 'Did you mean `inputs.issue`?'],
    ['run.brnach == ""', 'Did you mean `branch`?'],
    ['item', 'only in the steps under `each`'],
    ['index == 0', 'only under `each` or `loop`'],
    ['previous.first.output', 'only inside a `loop`'],
    ['inputs.issue = 1', 'CEL writes `==`'],
    ['"yes"', 'must give true or false'],
    ['feedback > 1', 'no such overload'],
    ['feedback.matches("(?=a)")', 'RE2'],
    [`${'1 + '.repeat(300)}1 > 0`, 'nested more than 200 deep'],
    [`"${'x'.repeat(20_000)}" == ""`, 'longer than 16,384 characters'],
  ])('condition %# is refused', (condition, message) => {
    const refusal = refusalOf(around({ ...RUN, if: condition }));
    expect(refusal).toContain(message);
    expect(refusal.split('\n')).toHaveLength(1);
  });

  test('text is split at expressions, whatever braces and quotes they hold', () => {
    const stdin = `a \${{ '}}' }}\${{ {'k': {'j': 1}}.k }} \${{ '\${{' }} $HOME }}`;
    expect(stepOf(planOf(around({ ...RUN, stdin })), 'step')).toMatchObject({
      stdin: [
        'a ',
        { source: "'}}'" },
        { source: "{'k': {'j': 1}}.k" },
        ' ',
        { source: "'${{'" },
        ' $HOME }}',
      ],
    });
    expect(refusalOf(around({ ...RUN, stdin: '${{ run.id }' }))).toContain('never closed');
  });

  test('a string that is one expression keeps the type of its value', () => {
    const output = { whole: '${{ steps.a.output }}', text: ['n=${{ 1 }}'], fixed: { a: [1] } };
    expect(planOf({ steps: { a: RUN }, output }).workflow.body.output).toMatchObject({
      entries: [
        ['whole', { expression: { wholeOutput: true } }],
        ['text', { list: [{ text: ['n=', { source: '1' }] }] }],
        ['fixed', { literal: { a: [1] } }],
      ],
    });
  });

  test('a step inside a branch sees what the branch needs, and the nearest step of a name', () => {
    const read = (id: string): object => ({ ...RUN, stdin: `\${{ steps.${id}.output }}` });
    expect(stepOf(planOf(around({ steps: { a: read('first') } })), 'step', 'a').id).toBe('a');
    expect(refusalOf(around({ steps: { a: read('aside') } }))).toContain('the `needs` of `step`');
    expect(refusalOf(around({ steps: { first: RUN, a: read('first') } }))).toContain('the `needs` of `a`');
  });

  test("`until` sees the loop's steps, and its `if` does not", () => {
    const loop = {
      loop: { max: 2, until: 'steps.a.output == previous.a.output || index > 0' },
      steps: { a: RUN },
    };
    expect(stepOf(planOf(around(loop)), 'step')).toMatchObject({
      until: { reads: [{ from: 'steps' }, { from: 'previous' }] },
    });
    expect(refusalOf(around({ ...loop, if: 'steps.a.output == ""' }))).toContain('No step `a`');
    expect(refusalOf(around({ ...loop, output: '${{ previous.first.output }}' }))).toContain(
      'No loop around this',
    );
  });

  test("a member's workspace sees its item, but none of its steps", () => {
    const each = (branch: string): object =>
      around({ each: 'inputs.issue', workspace: { branch }, steps: { a: RUN } });
    expect(stepOf(planOf(each('fix/${{ item }}')), 'step')).toHaveProperty(
      'body.workspace.branch.1.source',
      'item',
    );
    expect(refusalOf(each('${{ steps.a.output }}'))).toContain('has not run when its workspace is made');
  });

  test('nothing is seen across the edge of a child workflow', () => {
    const child = { steps: { a: { ...RUN, if: 'steps.first.output == item' } } };
    const refusal = refusalOf(around({ each: [1], steps: { c: { workflow: 'c.yaml' } } }), {
      'c.yaml': child,
    });
    expect(refusal).toMatch(/No step `first`.*\n.*`item` exists only/);
  });

  test('in any graph, exactly the ancestors of a step can be read', async () => {
    const steps = fc.array(fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), reads: fc.nat() }), {
      minLength: 70,
      maxLength: 90,
    });
    const property = fc.property(steps, (drawn) => {
      const ancestors: Set<number>[] = [];
      const expected: string[] = [];
      const entries = drawn.map((step, index) => {
        const needs = index === 0 ? [] : step.needs.map((need) => need % index);
        ancestors.push(new Set(needs.flatMap((need) => [need, ...ancestors[need]!])));
        const reads = step.reads % drawn.length;
        if (!ancestors[index]!.has(reads)) expected.push(`s${index}`);
        return [
          `s${index}`,
          { ...RUN, needs: needs.map((need) => `s${need}`), stdin: `\${{ steps.s${reads}.log }}` },
        ] as const;
      });
      const refused = refusalOf({ steps: Object.fromEntries(entries.reverse()) }).match(
        /(?<=^main.yaml: steps\.)\w+/gm,
      );
      expect(refused?.sort()).toEqual(expected.sort());
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('evaluation', () => {
  const inputs = {
    n: 2,
    ratio: 0.5,
    none: null,
    empty: '',
    record: { constructor: 'a', list: [1, 'x'] },
    many: Array.from({ length: 200_000 }, (_, index) => index),
    text: `${'a'.repeat(100_000)}!`,
  };
  const valueOf = (source: string): Json =>
    evaluate({ source, reads: [] }, { inputs, index: 3, feedback: '' });

  test.each<[string, Json]>([
    ['inputs.n + index', 5],
    ['7 / inputs.n', 3],
    ['inputs.n * inputs.ratio + 0.25', 1.25],
    ['-(1 + inputs.n) * 3 - (2 - 1)', -10],
    ['inputs.none', null],
    ['inputs.none == 0', false],
    ['inputs.record', inputs.record],
    ['[inputs.record]', [inputs.record]],
    ['{"a": inputs.record.constructor + "b", "n": size(inputs)}', { a: 'ab', n: 7 }],
    ['has(inputs.empty.field) || has(inputs.missing) || !has(inputs.none)', false],
    ['inputs.missing || true', true],
    ['"list" in inputs.record && "x" in inputs.record.list', true],
    ['feedback == "" ? "first" : feedback', 'first'],
    ['"a, b".split(",").map(part, part.trim().upperAscii()).join("-")', 'A-B'],
    ['"abcb".indexOf("b", 2)', 3],
    ['r"\\d".size()', 2],
    ['inputs.many.filter(n, n % 2 == 0).size()', 100_000],
    ['inputs.many.all(n, n >= 0 && n < 200000)', true],
    ['inputs.text.matches("^(a+)+$")', false],
    ['"Done".matches("(?i)^done$")', true],
    ['timestamp("2030-01-31T09:00:00Z") + duration("90m")', '2030-01-31T10:30:00.000Z'],
  ])('%s', (source, expected) => {
    expect(valueOf(source)).toEqual(expected);
  });

  test.each([
    ['inputs.record.missing', 'No such key: missing'],
    ['inputs.record.toString', 'No such key: toString'],
    ['inputs.n / 0', 'division by zero'],
    ['1.0 / 0.0', 'JSON cannot hold'],
    ['9007199254740991 + inputs.n', 'JSON cannot hold'],
    ['b"a"', 'no JSON form'],
    ['inputs.many.map(a, inputs.many.map(b, [a, b, a, b, a, b, a, b]))', 'operations'],
    ['inputs.many.exists(a, -1 in inputs.many) || true', 'operations'],
    ['inputs.many.map(a, inputs.text)', 'operations'],
    ['inputs.many.all(a, inputs.text.matches("a!"))', 'operations'],
    ['duration(inputs.text)', 'operations'],
  ])('%s fails with: %s', (source, message) => {
    expect(() => valueOf(source)).toThrow(ExpressionError);
    expect(() => valueOf(source)).toThrow(message);
    expect(valueOf('inputs.n + 1')).toBe(3);
  });

  test('any JSON comes back as it went in', async () => {
    const property = fc.property(fc.json(), (text) => {
      const item = JSON.parse(text) as Json;
      expect(JSON.stringify(evaluate({ source: '[item][0]', reads: [] }, { item }))).toBe(
        JSON.stringify(item),
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  test('in text, a string stands as it is, null as nothing, and the rest as JSON', () => {
    expect(['"a"', null, 1.5, false, { a: ['b'] }].map(textOf)).toEqual([
      '"a"',
      '',
      '1.5',
      'false',
      '{"a":["b"]}',
    ]);
  });
});
