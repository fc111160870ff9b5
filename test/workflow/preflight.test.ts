import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  preflightWorkflowChange,
  workflowDefinitionDigest,
  type WorkflowDefinition,
  type WorkflowTask,
} from '../../src/index.ts';

const digest = (digit: string): string => digit.repeat(64);
const task = (taskId: string, ...dependsOn: string[]): WorkflowTask => ({
  taskId,
  materialDigest: digest('d'),
  agentId: 'coder',
  dependsOn,
});

function definition(tasks: WorkflowTask[]): WorkflowDefinition {
  const protectedDigests = {
    authorityDigest: digest('a'),
    limitsDigest: digest('b'),
    acceptanceDigest: digest('c'),
  };
  return {
    format: 'aiws-dynamic/1',
    workOrderId: 'w',
    runId: 'r',
    revision: 1,
    parentDigest: null,
    ...protectedDigests,
    tasks,
  };
}

function proposal(
  base: WorkflowDefinition,
  tasks: WorkflowTask[],
  candidate: object = {},
  rest: object = {},
) {
  const baseDigest = workflowDefinitionDigest(base);
  const about = { proposalId: 'p', proposedBy: { principalId: 'planner', kind: 'AGENT' }, reason: 'Because' };
  return {
    format: 'aiws-change/1',
    ...about,
    baseDigest,
    candidate: { ...base, revision: 2, parentDigest: baseDigest, tasks, ...candidate },
    ...rest,
  };
}

const BASE = definition([task('a'), task('b', 'a'), task('c', 'b'), task('apart')]);
const MORE = [...BASE.tasks, task('new')];

describe('digests', () => {
  test('are SHA-256 over the domain and canonical JSON, whatever the order', () => {
    const tasks = `[{"agentId":"coder","dependsOn":[],"materialDigest":"${digest('d')}","taskId":"B"},{"agentId":"coder","dependsOn":[],"materialDigest":"${digest('d')}","taskId":"a"},{"agentId":"coder","dependsOn":["B","a"],"materialDigest":"${digest('d')}","taskId":"é"}]`;
    const text = `AIWS_DYNAMIC_DEFINITION_V1\n{"acceptanceDigest":"${digest('c')}","authorityDigest":"${digest('a')}","format":"aiws-dynamic/1","limitsDigest":"${digest('b')}","parentDigest":null,"revision":1,"runId":"r","tasks":${tasks},"workOrderId":"w"}`;
    expect(workflowDefinitionDigest(definition([task('é', 'a', 'B'), task('a'), task('B')]))).toBe(
      createHash('sha256').update(text).digest('hex'),
    );
  });

  test('take ids as they are, with no trimming or normalising', () => {
    const digests = ['é', 'e\u0301', 'é '].map((id) => workflowDefinitionDigest(definition([task(id)])));
    expect(new Set(digests).size).toBe(3);
  });

  test('of a proposal bind its id, proposer, reason and candidate', () => {
    const edits = [
      {},
      { proposalId: 'q' },
      { reason: 'Why not' },
      { proposedBy: { principalId: 'planner', kind: 'HUMAN' } },
    ];
    const proposals = [
      ...edits.map((edit) => proposal(BASE, MORE, {}, edit)),
      proposal(BASE, [...BASE.tasks, task('other')]),
    ];
    expect(new Set(proposals.map((made) => preflightWorkflowChange(BASE, made).proposalDigest)).size).toBe(5);
  });
});

describe('impact', () => {
  test('removing an edge does not hide what was downstream of it', () => {
    const tasks = [{ ...task('a'), agentId: 'other' }, task('c'), task('apart'), task('new', 'apart')];
    const [base, made] = [structuredClone(BASE), proposal(BASE, tasks)];
    const result = preflightWorkflowChange(base, made);
    expect(result).toMatchObject({
      changeClasses: ['AGENT_REPLACEMENT', 'DEPENDENCY_CHANGE', 'INSERTION', 'REMOVAL'],
      added: ['new'],
      removed: ['b'],
      modified: ['a', 'c'],
      affected: ['a', 'b', 'c', 'new'],
      unaffected: ['apart'],
      activation: 'NOT_AUTHORIZED',
      resultCompatibility: 'REJECT_UNLESS_EXPLICITLY_APPROVED',
    });
    result.proposal.candidate.tasks[0]!.dependsOn.push('changed');
    expect([base, made]).toEqual([
      BASE,
      proposal(BASE, [{ ...task('a'), agentId: 'other' }, task('c'), task('apart'), task('new', 'apart')]),
    ]);
  });

  test('a successor may have the same name, and then affects every task', () => {
    const successor = { agentId: 'coder', capabilityDigest: digest('e') };
    expect(preflightWorkflowChange(BASE, proposal(BASE, BASE.tasks, {}, { successor }))).toMatchObject({
      changeClasses: ['AGENT_REPLACEMENT'],
      unaffected: [],
    });
  });

  test('a chain of 10,000 tasks is followed to its end', () => {
    const chain = Array.from({ length: 10_000 }, (_, at) =>
      at === 0 ? task('t0') : task(`t${at}`, `t${at - 1}`),
    );
    const base = definition(chain);
    const edited = chain.with(1, { ...chain[1]!, materialDigest: digest('e') });
    expect(preflightWorkflowChange(base, proposal(base, edited))).toMatchObject({
      modified: ['t1'],
      unaffected: ['t0'],
    });
  });

  test('a task is affected exactly when a changed one leads to it in either graph', async () => {
    const graph = fc.array(
      fc.record({ edges: fc.subarray([0, 1, 2, 3, 4, 5]), material: fc.constantFrom('d', 'd', 'd', 'e') }),
      { minLength: 1, maxLength: 7 },
    );
    const tasksOf = (nodes: { edges: number[]; material: string }[]): WorkflowTask[] =>
      nodes.map(({ edges, material }, at) => ({
        ...task(String(at), ...edges.filter((to) => to < at).map(String)),
        materialDigest: digest(material),
      }));
    const property = fc.property(graph.map(tasksOf), graph.map(tasksOf), (before, after) => {
      fc.pre(JSON.stringify(before) !== JSON.stringify(after));
      const isAffected = (at: number): boolean =>
        JSON.stringify(before[at]) !== JSON.stringify(after[at]) ||
        after[at]!.dependsOn.some((need) => isAffected(Number(need)));
      const ids = [...Array(Math.max(before.length, after.length)).keys()];
      const base = definition(before);
      expect(preflightWorkflowChange(base, proposal(base, after)).affected).toEqual(
        ids.filter(isAffected).map(String),
      );
    });
    await fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

const withGetter = Object.defineProperty(task('new'), 'agentId', { get: () => 'coder', enumerable: true });
const cyclic: Record<string, unknown> = {};
cyclic.self = cyclic;
const asHuman = { proposedBy: { principalId: 'owner', kind: 'HUMAN' } };
const successor = { successor: { agentId: 'coder', capabilityDigest: digest('e') } };

test.for([
  ['a wrong base', 'STALE_BASE', proposal(BASE, MORE, {}, { baseDigest: digest('0') })],
  ['a wrong parent', 'STALE_BASE', proposal(BASE, MORE, { parentDigest: digest('0') })],
  ['another work order', 'IDENTITY_CHANGED', proposal(BASE, MORE, { workOrderId: 'W' })],
  ['another run', 'IDENTITY_CHANGED', proposal(BASE, MORE, { runId: 'other' })],
  ['a gap in revisions', 'REVISION_GAP', proposal(BASE, MORE, { revision: 3 })],
  ['other authority', 'PROTECTED_CHANGE', proposal(BASE, MORE, { authorityDigest: digest('0') })],
  [
    'other limits, from a "human"',
    'PROTECTED_CHANGE',
    proposal(BASE, MORE, { limitsDigest: digest('0') }, asHuman),
  ],
  ['other acceptance', 'PROTECTED_CHANGE', proposal(BASE, MORE, { acceptanceDigest: digest('0') })],
  ['the same tasks in another order', 'NO_CHANGE', proposal(BASE, BASE.tasks.toReversed())],
  ['a task twice', 'DUPLICATE_TASK', proposal(BASE, [...MORE, task('a')])],
  ['an edge twice', 'DUPLICATE_EDGE', proposal(BASE, [...BASE.tasks, task('new', 'a', 'b', 'a')])],
  ['an edge to itself', 'SELF_EDGE', proposal(BASE, [task('a', 'a')])],
  ['an edge to nothing', 'MISSING_DEPENDENCY', proposal(BASE, [task('a', 'gone')])],
  ['a cycle', 'CYCLE', proposal(BASE, [task('a', 'b'), task('b', 'a')])],
  ['a successor with an insertion', 'INVALID_SUCCESSOR', proposal(BASE, MORE, {}, successor)],
  [
    'a successor that a task does not name',
    'INVALID_SUCCESSOR',
    proposal(BASE, BASE.tasks.with(0, { ...task('a'), agentId: 'x' }), {}, successor),
  ],
  ['no tasks', 'INVALID_SHAPE', proposal(BASE, [])],
  ['an unknown field', 'INVALID_SHAPE', proposal(BASE, MORE, { note: 'x' })],
  ['a missing field', 'INVALID_SHAPE', { ...proposal(BASE, MORE), proposedBy: { kind: 'AGENT' } }],
  [
    'a service as proposer',
    'INVALID_SHAPE',
    proposal(BASE, MORE, {}, { proposedBy: { principalId: 's', kind: 'SERVICE' } }),
  ],
  ['a revision as text', 'INVALID_SHAPE', proposal(BASE, MORE, { revision: '2' })],
  ['no parent after revision 1', 'INVALID_SHAPE', proposal(BASE, MORE, { parentDigest: null })],
  ['a digest in capitals', 'INVALID_SHAPE', proposal(BASE, [{ ...task('a'), materialDigest: digest('D') }])],
  ['an id of 258 code units', 'INVALID_SHAPE', proposal(BASE, [task('😀'.repeat(129))])],
  ['a reason of 4,097', 'INVALID_SHAPE', proposal(BASE, MORE, {}, { reason: 'x'.repeat(4097) })],
  ['a getter', 'INVALID_SHAPE', proposal(BASE, [withGetter])],
  ['a symbol key', 'INVALID_SHAPE', proposal(BASE, MORE, { [Symbol('hidden')]: 1 })],
  ['a sparse array', 'INVALID_SHAPE', proposal(BASE, Object.assign([], { 1: task('a') }))],
  ['a value that contains itself', 'INVALID_SHAPE', cyclic],
  ['nothing', 'INVALID_SHAPE', undefined],
] as const)('%s is refused as %s', ([, code, made]) => {
  expect(() => preflightWorkflowChange(BASE, made)).toThrow(
    expect.objectContaining({ name: 'PreflightError', code }),
  );
});
