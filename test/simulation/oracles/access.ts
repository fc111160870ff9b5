// Nobody gets more than their role or token gives, a revocation counts once it is acknowledged, and what an agent
// starts waits for a human.

import type { EngineRequest } from '../../../src/engine/engine.ts';
import type { Member } from '../people/team.ts';
import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

const ABOUT_ONESELF = /^(enroll|user\.recoveryCode|passkey\.remove|token\.revoke)$/;
const FOR_OWNERS = /^(user\.|token\.create|waive)/;

function whyNot(
  { kind, role, onlyWorkOrder, ended }: Member,
  { command, proof }: EngineRequest,
): string | undefined {
  if (ended) return 'its token had been ended';
  if (kind === 'AGENT' && proof) return 'an agent passes on no decision';
  if (kind === 'AGENT' && !/^(start|propose|token\.revoke)$/.test(command.type)) return 'it is an agent';
  if (ABOUT_ONESELF.test(command.type)) return undefined;
  if (role === 'viewer') return 'it is a viewer';
  const root = 'workOrderId' in command ? command.workOrderId.split('-')[0] : undefined;
  if (onlyWorkOrder !== undefined && root !== onlyWorkOrder) return `its token is for ${onlyWorkOrder}`;
  // A service passes on the owner's word.
  if (kind === 'SERVICE' && proof) return undefined;
  if (FOR_OWNERS.test(command.type)) return 'it is no owner';
  return proof && role !== 'approver' ? 'it is no approver' : undefined;
}

export const access: Oracle = (bench) => {
  const barred = new Map<EngineRequest, string | undefined>();
  const ofAgents = new Set<unknown>();
  const unapproved = new Set<RootRecord>();

  return {
    sent(request, member) {
      if (member?.kind === 'AGENT') ofAgents.add(request.requestId);
      if (member && !barred.has(request)) barred.set(request, whyNot(member, request));
    },

    replied(request, reply) {
      const why = 'result' in reply && barred.get(request);
      if (why) bench.object(`${request.command.type} ${request.requestId} was carried out, though ${why}`);
    },

    journaled({ root, event }) {
      if (event.type === 'run.started' && !root.order.runId && ofAgents.has(event.inputs.tag))
        unapproved.add(root);
      if (event.type === 'contract.decided' && event.decision.verdict === 'approved') unapproved.delete(root);
      if (unapproved.has(root) && (event.type === 'step.started' || event.type === 'change.approved'))
        bench.object(`${event.type} was recorded in ${root.id}, whose contract no human has approved`);
    },
  };
};
