import { describe, expect, test } from 'vitest';
import { LENT_VARIABLES } from '../../src/workflow/agent-programs.ts';
import { planDigest, standingPlan } from '../../src/workflow/compile.ts';
import type { Plan, Schedule, Step, TaskStep } from '../../src/workflow/plan.ts';
import { bodyOf, define, idsOf, planOf, READER, RUN, stepOf, WRITER } from './support.ts';

/** For each step, the ids that it waits for; those in `after` are in brackets. */
function orderOf(owner: Plan | Step): Record<string, string> {
  const { steps } = bodyOf(owner);
  for (const [position, { dependents }] of steps.entries()) {
    const waiting = [...steps.keys()].filter((other) =>
      [...steps[other]!.needs, ...steps[other]!.after].includes(position),
    );
    expect(dependents).toEqual(waiting);
  }
  const waitsFor = ({ needs, after }: Step): string =>
    [...needs.map((need) => steps[need]!.id), ...after.map((need) => `(${steps[need]!.id})`)].join(' ');
  return Object.fromEntries(steps.map((step) => [step.id, waitsFor(step)]));
}

describe("the engine's own steps", () => {
  test('are absent from a workflow of plain commands', () => {
    const plan = planOf({ steps: { b: { ...RUN, needs: 'a' }, a: RUN } });
    expect(orderOf(plan)).toEqual({ b: 'a', a: '' });
    expect(plan).toMatchObject({ confined: false, needsRepository: false, credentials: [] });
    expect(plan.workflow).toMatchObject({
      name: 'main',
      restart: 'auto',
      body: { workspace: { type: 'directory' } },
    });
    expect(plan.workflow.limits).toEqual({});
  });

  test('clone and set up first, then pin, verify and accept the result', () => {
    const plan = planOf({
      setup: 'npm ci',
      steps: { fix: WRITER, lint: RUN, review: { needs: 'fix', approve: 'Fine?', redo: 'fix' } },
      accept: { checks: { tests: 'npm test', types: 'tsc' } },
    });
    expect(Object.entries(orderOf(plan))).toEqual([
      ['@workspace', ''],
      ['@setup', '(@workspace)'],
      ['fix', '(@setup)'],
      ['lint', '(@setup)'],
      ['review', 'fix'],
      ['@result', '(lint) (review)'],
      ['@accept.tests', '(@result)'],
      ['@accept.types', '(@result)'],
      ['@accept', '(@accept.tests) (@accept.types)'],
    ]);
    expect(stepOf(plan, 'review')).toMatchObject({ redo: 2 });
    expect(stepOf(plan, '@setup')).toMatchObject({
      effect: 'idempotent',
      effectDeclared: true,
      permissions: { network: true },
    });
    expect(stepOf(plan, '@result')).toMatchObject({
      join: 'always',
      effect: 'workspace',
      timeoutMs: 3_600_000,
    });
    expect(stepOf(plan, '@accept.tests')).toMatchObject({ setup: 'npm ci', permissions: { network: false } });
    expect(stepOf(plan, '@accept')).toMatchObject({ when: 'unseen' });
    expect(plan.needsRepository).toBe(true);
  });

  test.each([
    [{ steps: { a: READER } }, ['a']],
    [{ steps: { a: { access: 'read', steps: { b: WRITER } } } }, ['a']],
    [{ setup: 'make', steps: { a: RUN } }, ['@setup', 'a']],
    [{ setup: 'make', steps: { a: { ask: 'Why?' } } }, ['a']],
    [{ workspace: 'branch', steps: { a: RUN } }, ['@workspace', 'a', '@result']],
    [{ workspace: 'directory', steps: { a: WRITER } }, ['a', '@result', '@accept']],
    [{ steps: { a: RUN }, accept: { by: 'human' } }, ['a', '@result', '@accept']],
    [{ steps: { a: RUN }, accept: { checks: { t: 'true' } } }, ['a', '@result', '@accept.t']],
    [
      { steps: { a: WRITER }, accept: { by: 'checks', checks: { t: 'true' } } },
      ['@workspace', 'a', '@result', '@accept.t'],
    ],
  ])('of %j are %j', (workflow, ids) => {
    expect(idsOf(planOf(workflow))).toEqual(ids);
  });

  test('set up each member that has its own clone, and leave the starting folder alone', () => {
    const plan = planOf({
      setup: 'npm ci',
      steps: { all: { each: [1, 2], workspace: 'branch', steps: { fix: WRITER } } },
    });
    expect(bodyOf(plan).workspace).toEqual({ type: 'directory' });
    expect(idsOf(plan)).toEqual(['all', '@result', '@accept']);
    expect(idsOf(stepOf(plan, 'all'))).toEqual(['@workspace', '@setup', 'fix', '@result']);
  });

  test("put a summary between a step and its dependents, outside the dependents' join", () => {
    const plan = planOf({
      workspace: 'branch',
      limits: { reserve: 1 },
      steps: {
        a: { ...RUN, summary: 'claude' },
        b: { ...RUN, needs: 'a', summary: { agent: 'claude', maxCost: 0.1 } },
      },
    });
    expect(orderOf(plan)).toMatchObject({
      '@summary.a': 'a',
      b: 'a (@summary.a)',
      '@result': '(@summary.b)',
    });
    expect(stepOf(plan, '@summary.b')).toMatchObject({
      summarizes: 2,
      onFailure: 'continue',
      effect: 'none',
      maxCost: '100000',
      permissions: { access: 'none' },
      prompt: expect.arrayContaining([
        {
          source: 'steps["b"].output',
          reads: [{ from: 'steps', id: 'b', fields: ['output'] }],
          wholeOutput: true,
        },
      ]),
    });
    expect(plan.confined).toBe(true);
    expect(plan.workflow.limits).toEqual({ cost: '10000000', reserve: '1000000' });
  });
});

describe('loops and fan-outs', () => {
  const policy = {
    limits: { cost: '$4' },
    timeout: '2h',
    onFailure: 'continue',
    output: 1,
    steps: { a: RUN },
  };
  const compiled = { limits: { cost: '4000000' }, timeoutMs: 7_200_000, onFailure: 'continue' };

  test("a loop's limits cover all passes", () => {
    const loop = stepOf(planOf({ steps: { l: { ...policy, loop: { max: 3, every: '1m' } } } }), 'l');
    expect(loop).toMatchObject({
      ...compiled,
      kind: 'loop',
      max: 3,
      everyMs: 60_000,
      body: { id: '', output: { literal: 1 } },
    });
    expect(bodyOf(loop).limits).toBeUndefined();
  });

  test('limits beside `each` are for each member', () => {
    const each = stepOf(planOf({ steps: { e: { ...policy, each: ['x', 1] } } }), 'e');
    expect(each).toMatchObject({
      kind: 'each',
      parallel: 256,
      items: { literal: ['x', 1] },
      body: { id: '', ...compiled },
    });
    expect([each.limits, each.timeoutMs, each.onFailure]).toEqual([undefined, undefined, undefined]);
  });

  test('`continue` names an earlier conversation, or that of the last pass', () => {
    const steps = { code: { ...WRITER, continue: 'code' }, more: { ...WRITER, continue: 'plan' } };
    const plan = planOf({ steps: { plan: READER, fix: { needs: 'plan', loop: { max: 2 }, steps } } });
    expect(stepOf(plan, 'fix', 'code')).toMatchObject({ continue: { from: 'previous', id: 'code' } });
    expect(stepOf(plan, 'fix', 'more')).toMatchObject({ continue: { from: 'steps', id: 'plan' } });
  });
});

describe('effects and permissions', () => {
  const agents = { local: { command: ['node', 'agent.mjs'] }, gemini: { acp: ['gemini', '--acp'] } };

  test.each([
    [RUN, false, 'external'],
    [RUN, true, 'workspace'],
    [{ ...RUN, access: 'read' }, true, 'none'],
    [{ ...RUN, read: '/data' }, true, 'workspace'],
    [{ ...RUN, write: '/data' }, true, 'external'],
    [{ ...RUN, network: ['example.org'] }, true, 'external'],
    [{ ...RUN, network: [] }, true, 'workspace'],
    [{ ...RUN, secrets: 'TOKEN', network: false }, true, 'external'],
    [{ ...RUN, effect: 'idempotent', retries: 2 }, false, 'idempotent'],
    [READER, true, 'none'],
    [{ agent: 'claude', prompt: 'Go' }, true, 'workspace'],
    [{ agent: 'codex', prompt: 'Go' }, true, 'workspace'],
    [{ agent: 'gemini', prompt: 'Go', maxCost: '$1' }, true, 'workspace'],
    [{ ...READER, network: ['example.org'] }, true, 'external'],
    [{ agent: 'local', prompt: 'Go' }, true, 'workspace'],
  ])('%j with sandbox %s is %s', (step, sandbox, effect) => {
    expect(stepOf(planOf({ sandbox, agents, steps: { step } }), 'step')).toMatchObject({
      effect,
      effectDeclared: 'effect' in step,
    });
  });

  test("a branch's permissions are defaults that a step replaces", () => {
    const steps = { a: RUN, inner: { steps: { b: { ...RUN, secrets: [], access: 'none' } } } };
    const plan = planOf({ steps: { outer: { access: 'read', secrets: ['B', 'A'], steps } } });
    expect(stepOf(plan, 'outer', 'a')).toMatchObject({
      permissions: { access: 'read', secrets: ['A', 'B'], network: true },
    });
    expect(stepOf(plan, 'outer', 'inner', 'b')).toMatchObject({
      permissions: { access: 'none', secrets: [], network: false },
    });
  });

  test('a plan borrows only the variables that its steps need', () => {
    const borrowed = (step: object): string[] => planOf({ agents, steps: { step } }).credentials;
    const { git, gh, claude, network } = LENT_VARIABLES;
    expect(borrowed({ agent: 'local', prompt: 'Go' })).toEqual([]);
    expect(borrowed(READER)).toEqual([...claude, ...network].sort());
    expect(borrowed({ ...RUN, secrets: ['git', 'gh', 'KEY'] })).toEqual(
      [...git, ...gh, ...network, 'KEY'].sort(),
    );
  });
});

describe('child workflows', () => {
  const child = { inputs: { n: { type: 'integer' } }, steps: { fix: WRITER } };
  const call = { workflow: 'sub/child.yaml', with: { n: 1 } };

  test('share a clone with their parent, whose later steps see their work', () => {
    const plan = planOf({ steps: { call: { ...call, required: false } } }, { 'sub/child.yaml': child });
    expect(idsOf(plan)).toEqual(['@workspace', 'call', '@result', '@accept']);
    expect(idsOf(stepOf(plan, 'call'))).toEqual(['fix', '@result', '@accept']);
    expect(bodyOf(stepOf(plan, 'call')).workspace).toBeUndefined();
    expect(stepOf(plan, 'call')).toMatchObject({
      required: false,
      onFailure: 'continue',
      child: { name: 'child' },
    });
  });

  test('get a clone of their own where they would write in the starting folder', () => {
    const plan = planOf({ workspace: 'directory', steps: { call } }, { 'sub/child.yaml': child });
    expect(idsOf(plan)).toEqual(['call']);
    expect(idsOf(stepOf(plan, 'call'))).toEqual(['@workspace', 'fix', '@result', '@accept']);
  });

  test('confine the whole tree, and live under the default limit of its root', () => {
    const plan = planOf({ steps: { a: RUN, call } }, { 'sub/child.yaml': child });
    expect(stepOf(plan, 'a')).toMatchObject({ effect: 'workspace' });
    expect(plan.workflow.limits).toEqual({ cost: '10000000' });
    expect(stepOf(plan, 'call')).toHaveProperty('child.limits', {});
  });
});

describe('digests', () => {
  const taskDigest = (plan: Plan): string => (stepOf(plan, 'a') as TaskStep).digest;

  test("a task's digest follows what it does, not where it stands", () => {
    const digest = taskDigest(planOf({ steps: { a: { ...RUN, env: { A: 1, B: 2 } } } }));
    expect(taskDigest(planOf({ steps: { z: RUN, a: { needs: 'z', env: { B: 2, A: 1 }, ...RUN } } }))).toBe(
      digest,
    );
    expect(taskDigest(planOf({ steps: { a: { ...RUN, env: { A: 1, B: 3 } } } }))).not.toBe(digest);
  });

  test("a call's digest follows what its module imports, and no other module", () => {
    const steps = { a: { call: './a.mjs#f' }, b: { call: './b.mjs' } };
    const files = {
      'a.mjs': "export { f } from './lib.mjs';",
      'lib.mjs': 'export const f = 1;',
      'b.mjs': 'export default 1;',
    };
    const plan = planOf({ steps }, files);
    const otherChanged = planOf({ steps }, { ...files, 'b.mjs': 'export default 2;' });
    expect(taskDigest(otherChanged)).toBe(taskDigest(plan));
    expect(planDigest(otherChanged)).not.toBe(planDigest(plan));
    expect(taskDigest(planOf({ steps }, { ...files, 'lib.mjs': 'export const f = 2;' }))).not.toBe(
      taskDigest(plan),
    );
  });

  test('the contract covers limits, acceptance and permissions, but not the steps', () => {
    const contract = (workflow: object): string =>
      planOf({ steps: { a: RUN }, ...workflow }).workflow.contractDigest;
    expect(contract({ steps: { x: { run: 'other' }, y: { ...RUN, access: 'read' } } })).toBe(contract({}));
    const changes = [
      {},
      { limits: { cost: 1 } },
      { accept: { by: 'human' } },
      { steps: { a: { ...RUN, secrets: 'git' } } },
    ];
    expect(new Set(changes.map(contract)).size).toBe(changes.length);
  });

  test('a plan keeps its digest when it is stored as JSON', () => {
    const plan = planOf({
      steps: { a: WRITER, b: { loop: { max: 1 }, steps: { c: { wait: { for: '1s' } } } } },
    });
    expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
    expect(planDigest(JSON.parse(JSON.stringify(plan)) as Plan)).toBe(planDigest(plan));
  });
});

describe('a standing plan', () => {
  const schedule: Schedule = { timing: { everyMs: 60_000 }, overlap: 'skip', catchUp: 'once' };

  test('runs the workflow as an optional child in a clone, under a total limit', () => {
    const definition = define({ inputs: { a: {} }, steps: { look: READER } });
    const plan = standingPlan(definition, { a: '${{ data }}' }, schedule, { attempts: '9' });
    const tick = stepOf(plan, 'tick');
    expect(tick).toMatchObject({
      schedule,
      body: {
        id: '',
        required: false,
        with: { literal: { a: '${{ data }}' } },
        child: { limits: { cost: '10000000' } },
      },
    });
    expect(tick).not.toHaveProperty('body.onFailure');
    expect(idsOf(tick)).toEqual(['@workspace', 'look', '@result']);
    expect(plan.workflow.limits).toEqual({ attempts: '9' });
    expect(plan).toMatchObject({ confined: true, needsRepository: true });
  });

  test('keeps a workspace that is written', () => {
    const plan = standingPlan(define({ workspace: 'directory', steps: { a: RUN } }), {}, schedule, {});
    expect([idsOf(stepOf(plan, 'tick')), plan.needsRepository]).toEqual([['a'], false]);
  });
});
