import assert from 'node:assert/strict';
import type * as Library from '../src/index.ts';

/** Edits the first task of a chain, which affects every task. */
export function preflightOfChain(library: typeof Library, length: number): () => void {
  const [same, edited] = ['0', '1'].map((digit) => digit.repeat(64)) as [string, string];
  const tasks = Array.from({ length }, (_, at) => ({
    taskId: `t${at}`,
    materialDigest: same,
    agentId: 'a',
    dependsOn: at === 0 ? [] : [`t${at - 1}`],
  }));
  const contract = { authorityDigest: same, limitsDigest: same, acceptanceDigest: same };
  const base = {
    format: 'aiws-dynamic/1',
    workOrderId: 'w',
    runId: 'r',
    revision: 1,
    parentDigest: null,
    ...contract,
    tasks,
  };
  const baseDigest = library.workflowDefinitionDigest(base);
  const candidate = {
    ...base,
    revision: 2,
    parentDigest: baseDigest,
    tasks: tasks.with(0, { ...tasks[0]!, materialDigest: edited }),
  };
  const proposedBy = { principalId: 'p', kind: 'AGENT' };
  const proposal = {
    format: 'aiws-change/1',
    proposalId: 'p',
    baseDigest,
    proposedBy,
    reason: 'Timing',
    candidate,
  };
  return () => assert.equal(library.preflightWorkflowChange(base, proposal).affected.length, length);
}
