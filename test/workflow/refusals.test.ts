import { describe, expect, test } from 'vitest';
import { MAX_NESTING, MAX_PROBLEMS } from '../../src/workflow/bounds.ts';
import { compile } from '../../src/workflow/compile.ts';
import type { Definition } from '../../src/workflow/plan.ts';
import { WorkflowError } from '../../src/workflow/problems.ts';
import { idsOf, planOf, refusalOf, RUN, WRITER } from './support.ts';

const INNER = { steps: { inner: RUN } };

test.each<[object | string, string]>([
  ['echo hi', 'must be a map, such as'],
  [{ rnu: 'x' }, 'Did you mean `run`?'],
  [{ needs: 'first' }, 'does not say what it does'],
  [{ ...RUN, ...WRITER }, 'both `run` and `agent`'],
  [{ ...RUN, on_failure: 'fail' }, 'Did you mean `onFailure`?'],
  [{ ...RUN, needs: 'frist' }, 'Did you mean `first`?'],
  [{ ...RUN, needs: 'step' }, 'cycle: step → step'],
  [{ steps: { inner: { ...RUN, needs: 'first' } } }, 'Put it in the `needs` of the branch'],
  [{ run: 'echo ${{ inputs.x }}' }, 'env: { VALUE: "${{ inputs.x }}" }'],
  [{ ...RUN, check: 'test ${{ run.id }}' }, 'would run as code'],
  [{ ...RUN, read: '${{ run.source }}' }, 'cannot hold `${{ }}`'],
  [{ ...RUN, retries: 1 }, 'declare `effect: idempotent`'],
  [{ ...RUN, timeout: 30 }, 'with its unit'],
  [{ ...RUN, env: { PRAXIS_HOME: 'x' } }, 'keeps for itself'],
  [{ ...RUN, env: { 'A=B': 'x' } }, 'not a valid name'],
  [{ ...RUN, network: ['https://example.org'] }, 'not a host name'],
  [{ ...RUN, limits: { reserve: 1 } }, "the workflow's own `limits`"],
  [{ ...RUN, each: [1] }, 'Put it on a branch'],
  [{ ...RUN, summary: 'claude' }, 'paid from the reserve'],
  [{ ...RUN, schema: { type: 'obejct' } }, 'Did you mean `object`?'],
  [{ ...RUN, schema: { properties: { a: { minLenght: 1 } } } }, 'Did you mean `minLength`?'],
  [{ ...RUN, schema: { $ref: '#/$defs/none' } }, 'leads nowhere'],
  [{ approve: 'Fine?', secrets: 'git' }, '`secrets` does not apply to an `approve` step'],
  [{ approve: 'Fine?', redo: 'first' }, 'does not come before this gate'],
  [{ approve: 'Fine?', redo: 'other' }, 'not a sibling'],
  [{ approve: 'Fine?', approvers: [] }, 'nobody could decide'],
  [{ ...INNER, maxCost: 1 }, 'limits: { cost: $5 }'],
  [{ ...INNER, loop: { max: 2 }, each: [1] }, '`loop` or `each`, not both'],
  [{ ...INNER, loop: { max: 2 }, workspace: 'branch' }, 'Put `workspace` on a branch'],
  [{ ...INNER, loop: { until: true } }, '`max` is missing'],
  [{ ...INNER, parallel: 2 }, 'only beside `each`'],
  [{ ...INNER, each: ['${{ item }}'] }, '`item` exists only in the steps under `each`'],
  [{ workspace: 'branch', steps: { a: { ...INNER, workspace: 'directory' } } }, 'out of the private clone'],
  [{ steps: { build: INNER, Build: INNER } }, 'differ only in letter case'],
  [{ steps: {} }, '`steps` is empty'],
  [{ wait: { for: '1h', signal: 'go' } }, 'exactly one of'],
  [{ wait: { until: '2030-01-31T09:00' } }, 'a time with its zone'],
  [{ wait: { for: '1h' }, schema: {} }, 'not for a signal'],
  [{ agent: 'claude' }, '`prompt` or `promptFile`'],
  [{ agent: 'claude', promptFile: 'none.md' }, '`none.md` was not sent'],
  [{ ...WRITER, agent: 'cluade' }, 'Did you mean `claude`?'],
  [{ ...WRITER, agent: 'codex', tools: 'Read' }, 'cannot be enforced'],
  [{ ...WRITER, continue: 'step' }, 'directly under a `loop`'],
  [{ ...WRITER, needs: 'first', continue: 'first' }, 'holds no conversation'],
  [{ ...WRITER, needs: 'first', continue: 'first.inner' }, 'not in a loop or a plain branch'],
  [{ call: 'helper' }, 'names no function'],
  [{ call: './lib.mjs#cuont' }, 'Did you mean `count`?'],
  [{ workflow: 'child.yaml' }, 'needs the input `size`'],
  [{ workflow: 'child.yaml', with: { size: 1, sise: 1 } }, 'Did you mean `size`?'],
  [{ workflow: 'child.yaml', with: { size: 'big' } }, 'does not fit its schema'],
  [{ workflow: 'child.yaml', with: { size: 1 }, network: true }, "in the child's file"],
  [{ workflow: 'none.yaml' }, '`none.yaml` was not sent'],
])('the step %j is refused with: %s', (step, message) => {
  const others = {
    'lib.mjs': 'export function count() {}',
    'child.yaml': { inputs: { size: { type: 'integer' } }, ...INNER },
  };
  const refusal = refusalOf({ steps: { first: RUN, step } }, others);
  expect(refusal).toContain(message);
  expect(refusal).toMatch(/^main\.yaml: steps\.step\b[^\n]*$/);
});

test.each<[object, string]>([
  [{ steps: { '1st': RUN } }, 'not a valid name'],
  [{ steps: { '@result': RUN } }, 'not a valid name'],
  [{ steps: { constructor: RUN } }, 'reserved name'],
  [JSON.parse('{"steps":{"__proto__":{"run":"true"}}}') as object, 'cannot be a key'],
  [{ steps: { a: { ...RUN, needs: 'b' }, b: { ...RUN, needs: 'a' } } }, 'cycle: a → b → a'],
  [{ changes: { auto: 'proposal.size < 5' } }, 'not a field of `proposal`'],
  [{ output: '${{ proposal.by }}' }, 'only in `changes.auto`'],
  [{ agents: { other: { acp: ['other'], command: ['other'] } } }, 'either `command` or `acp`'],
  [{ agents: { claude: { command: ['x'] } } }, 'built in'],
  [
    { agents: { x: { command: ['x'] } }, steps: { a: { agent: 'x', prompt: 'Go', model: 'm' } } },
    'does not reach',
  ],
  [{ setup: 'make ${{ run.id }}' }, 'would run as code'],
  [{ accept: { checks: { t: 'test ${{ run.id }}' } } }, 'would run as code'],
  [{ accept: { by: 'checks' } }, 'needs a check'],
  [{ limits: { cost: 1, reserve: 1 } }, 'must be below $1.00'],
  [{ limits: { reserve: 1 } }, 'Add `cost`'],
  [{ limits: { cost: -1 } }, 'must be dollars'],
  [{ inputs: { a: 'string' } }, '{ type: string }'],
  [{ inputs: { a: { type: 'integer', default: 'x' } } }, 'Change the default'],
  [{ inputs: { a: { required: true } } }, 'required unless it has a `default`'],
  [{ sandbox: false, steps: { a: WRITER } }, '--unconfined'],
  [{ description: '\ud800' }, 'half of a Unicode character'],
])('the workflow %j is refused with: %s', (workflow, message) => {
  expect(refusalOf({ ...INNER, ...workflow })).toContain(message);
});

test.each([
  null,
  {},
  { entry: 'a', workflows: {}, files: {} },
  { entry: 'a', workflows: { a: INNER }, files: { b: 1 } },
])('the definition %j is refused', (definition) =>
  expect(() => compile(definition as Definition)).toThrow(WorkflowError),
);

test('problems are reported together, each once', () => {
  const child = { steps: { c: { ...RUN, if: 'nothing' } } };
  const steps = { a: { workflow: 'child.yaml', needs: 'none' }, b: { workflow: 'child.yaml' } };
  const places = refusalOf({ steps }, { 'child.yaml': child }).match(/^\S+ \S+/gm);
  expect(places).toEqual(['main.yaml: steps.a.needs.0:', 'child.yaml: steps.c.if:']);
});

describe('bounds', () => {
  const repeat = (count: number, step: (index: number) => object): object =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`s${index}`, step(index)]));

  test('a chain of 50,000 steps that read their neighbour and the first is compiled', () => {
    const link = (index: number): object => ({
      ...RUN,
      needs: `s${index - 1}`,
      stdin: `\${{ steps.s${index - 1}.output + steps.s0.output }}`,
    });
    expect(
      idsOf(planOf({ steps: repeat(50_000, (index) => (index === 0 ? RUN : link(index))) })),
    ).toHaveLength(50_000);
  });

  test('a workflow that includes itself is refused', () => {
    const others = { 'sub/a.yaml': { steps: { back: { workflow: '../main.yaml' } } } };
    expect(refusalOf({ steps: { a: { workflow: './sub/a.yaml' } } }, others)).toContain(
      'includes itself: main.yaml → sub/a.yaml → main.yaml',
    );
  });

  test('children that multiply are refused before they are written out', () => {
    const level = (depth: number): object => ({
      steps: repeat(10, () => (depth < 20 ? { workflow: `s${depth + 1}` } : RUN)),
    });
    expect(refusalOf(level(0), repeat(21, level) as Record<string, object>)).toContain(
      'more than 250,000 steps',
    );
  });

  test('a large prompt that is used very often is refused', () => {
    const steps = repeat(1000, () => ({ agent: 'claude', promptFile: 'p.md' }));
    expect(refusalOf({ steps }, { 'p.md': 'x'.repeat(1_000_000) })).toContain('larger than 128 MiB');
  });

  test('nesting is allowed up to its bound', () => {
    const nest = (depth: number): object => (depth < 0 ? RUN : { steps: { a: nest(depth - 1) } });
    expect(idsOf(planOf(nest(MAX_NESTING)))).toEqual(['a']);
    expect(refusalOf(nest(MAX_NESTING + 1))).toContain('nested more than 32 deep');
    expect(refusalOf(nest(2000))).toContain('nested more than 128 deep');
  });

  test('checking stops after enough problems', () => {
    expect(refusalOf({ steps: repeat(5000, () => ({})) }).split('\n')).toHaveLength(MAX_PROBLEMS);
  });
});
