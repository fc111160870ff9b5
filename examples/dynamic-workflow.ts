// Proposes a lint task between implementation and verification, and prints what that affects. Nothing is run.
//
//   npm run example:engine:dynamic

import { hash } from 'node:crypto';
import { preflightWorkflowChange, workflowDefinitionDigest, type WorkflowDefinition } from 'praxis-engine';

/** For demonstration only. A real digest covers the exact command, inputs, outputs and credentials. */
const demonstrationDigest = (label: string): string => hash('sha256', `demonstration: ${label}`);

const base: WorkflowDefinition = {
  format: 'aiws-dynamic/1',
  workOrderId: 'example-order',
  runId: 'example-run',
  revision: 1,
  parentDigest: null,
  authorityDigest: demonstrationDigest('authority'),
  limitsDigest: demonstrationDigest('limits'),
  acceptanceDigest: demonstrationDigest('acceptance'),
  tasks: [
    {
      taskId: 'implement',
      materialDigest: demonstrationDigest('implement'),
      agentId: 'coder',
      dependsOn: [],
    },
    {
      taskId: 'verify',
      materialDigest: demonstrationDigest('verify'),
      agentId: 'tester',
      dependsOn: ['implement'],
    },
  ],
};

const baseDigest = workflowDefinitionDigest(base);
const candidate = structuredClone(base);
candidate.revision = base.revision + 1;
candidate.parentDigest = baseDigest;
candidate.tasks.push({
  taskId: 'lint',
  materialDigest: demonstrationDigest('lint'),
  agentId: 'tester',
  dependsOn: ['implement'],
});
candidate.tasks.find((task) => task.taskId === 'verify')!.dependsOn = ['lint'];

const { proposal: _, ...review } = preflightWorkflowChange(base, {
  format: 'aiws-change/1',
  proposalId: 'insert-lint',
  baseDigest,
  proposedBy: { kind: 'AGENT', principalId: 'planner' },
  reason: 'Check style before validation',
  candidate,
});
console.log(JSON.stringify(review, null, 2));
