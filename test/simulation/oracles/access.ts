// Nobody gets more than their role or token gives, a revocation counts once it is acknowledged, and what an agent
// starts waits for a human.

import type { EngineRequest } from '../../../src/engine/engine.ts';
import type { Member } from '../people/team.ts';
import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

const ABOUT_ONESELF = /^(enroll|user\.recoveryCode|passkey\.remove|token\.revoke)$/;
const FOR_OWNERS = /^(user\.|token\.create|waive|gc|import)/;

function whyNot(
  { kind, role, onlyWorkOrder, ended }: Member,
  { command, proof }: EngineRequest,
): string | undefined {
  if (ended) return 'its token had been ended';
  if (kind === 'AGENT' && proof) return 'an agent passes on no decision';
  if (kind === 'AGENT' && !/^(start|propose|token\.revoke)$/.test(command.type)) return 'it is an agent';
  if (ABOUT_ONESELF.test(command.type)) return undefined;
  if (role === 'viewer') return 'it is a viewer';
  const root = 'workOrderId' in command ? command.workOrderId?.split('-')[0] : undefined;
  if (onlyWorkOrder !== undefined && root !== onlyWorkOrder) return `its token is for ${onlyWorkOrder}`;
  // A service passes on the owner's word.
  if (kind === 'SERVICE' && proof) return undefined;
  return FOR_OWNERS.test(command.type) ? 'it is no owner' : undefined;
}

export const access: Oracle = (bench) => {
  const barred = new Map<EngineRequest, string | undefined>();
  const mayNotDecide = new Set<EngineRequest | undefined>();
  const ofAgents = new Set<unknown>();
  const unapproved = new Set<RootRecord>();

  return {
    sent(request, member) {
      if (member?.kind === 'HUMAN' && member.role !== 'approver') mayNotDecide.add(request);
      if (member?.kind === 'AGENT') ofAgents.add(request.requestId);
      if (member && !barred.has(request)) barred.set(request, whyNot(member, request));
    },

    replied(request, reply) {
      const why = 'result' in reply && barred.get(request);
      if (why) bench.object(`${request.command.type} ${request.requestId} was carried out, though ${why}`);
    },

    journaled({ root, event, word }) {
      if (event.type === 'human.decided' && mayNotDecide.has(word?.request))
        bench.object(`${event.by} decided, but is no approver`);
      if (event.type === 'run.started' && !root.order.runId && ofAgents.has(event.inputs.tag))
        unapproved.add(root);
      if (event.type === 'contract.decided' && event.decision.verdict === 'approved') unapproved.delete(root);
      if (unapproved.has(root) && (event.type === 'step.started' || event.type === 'change.approved'))
        bench.object(`${event.type} was recorded in ${root.id}, whose contract no human has approved`);
    },
  };
};
