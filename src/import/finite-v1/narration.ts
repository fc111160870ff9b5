// Each command in a line.

import type { Command } from './records.ts';

const LINES: { [Type in Command['type']]: (command: Extract<Command, { type: Type }>) => string } = {
  startRun: ({ runId }) => `run ${runId} started`,
  continueRun: ({ runId, segmentId }) => `run ${runId} went on as segment ${segmentId}`,
  activatePlan: ({ runId, planId }) => `run ${runId} took up the plan ${planId}`,
  missionState: ({ state }) => `the mission became ${state}`,
  grant: ({ grant }) => `grant ${grant.id} given to ${grant.subject}`,
  revokeGrant: ({ grantId }) => `grant ${grantId} revoked`,
  approve: ({ approval }) => `${approval.approver} gave approval ${approval.id}`,
  withdrawApproval: ({ approvalId }) => `approval ${approvalId} withdrawn`,
  admit: ({ attemptId, operationId, amount }) =>
    `attempt ${attemptId} of ${operationId} admitted, reserving ${amount}`,
  dispatch: ({ attemptId }) => `attempt ${attemptId} dispatched`,
  settle: ({ attemptId, effect, actualCost }) =>
    `attempt ${attemptId} settled as ${effect}${effect === 'UNKNOWN' ? '' : `, costing ${actualCost}`}`,
  retry: ({ attemptId, operationId, amount }) =>
    `${operationId} retried as attempt ${attemptId}, reserving ${amount}`,
  wait: ({ runId, waitId, kind }) => `run ${runId} began wait ${waitId} (${kind})`,
  resume: ({ waitId }) => `wait ${waitId} ended`,
  join: ({ runId }) => `run ${runId} joined its waits`,
  transition: ({ runId, to }) => `run ${runId} became ${to}`,
  verify: ({ runId, assessor }) => `${assessor} assessed run ${runId}`,
  accept: ({ runId, authority, decision }) => `${authority} decided on run ${runId}: ${decision}`,
  invalidate: ({ runId, reason }) => `run ${runId} invalidated: ${reason}`,
  registerTrigger: ({ trigger }) => `trigger ${trigger.id} registered`,
  fireTrigger: ({ triggerId }) => `trigger ${triggerId} fired`,
  tickTrigger: ({ triggerId }) => `trigger ${triggerId} ticked`,
  registerGraph: ({ graph }) => `graph ${graph.id} registered`,
  attachGraph: ({ runId, graphId }) => `graph ${graphId} attached to run ${runId}`,
  completeNode: ({ runId, nodeId }) => `node ${nodeId} of run ${runId} completed`,
};

export function narrate(command: Command): string {
  return (LINES[command.type] as (command: Command) => string)(command);
}
