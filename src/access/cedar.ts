// A policy written in Cedar.

import { randomUUID } from 'node:crypto';
import * as cedar from '@cedar-policy/cedar-wasm/nodejs';
import { PraxisError } from '../protocol/errors.ts';
import { ACTIONS, roleAllows, type Policy, type Question } from './policy.ts';

const ENTITY_TYPES = { HUMAN: 'User', SERVICE: 'Service', AGENT: 'Agent' };
const INSTALLATION = { type: 'Installation', id: 'this' };

const SCHEMA = `
entity User, Service, Agent { name: String, role: String };
entity WorkOrder { name: String, startedBy: String, source: String };
entity Installation;
action read, operate, decide, administer;
${Object.entries(ACTIONS)
  .filter(([, { group }]) => group !== 'own')
  .map(
    ([action, { group }]) => `action "${action}" in [${group}] appliesTo {
      principal: [User, Service, Agent], resource: [WorkOrder, Installation],
      context: { roleAllows: Bool, decision: Bool, step: String } };`,
  )
  .join('\n')}`;

function invalid(
  file: string,
  text: string,
  { message, help, sourceLocations }: cedar.DetailedError,
): PraxisError {
  const before = Buffer.from(text).subarray(0, sourceLocations?.[0]?.start ?? 0);
  const line = before.toString().split('\n').length;
  return new PraxisError(
    'INVALID_CONFIG',
    `${file}:${line}: ${message}${help ? ` (${help})` : ''}. Mend the file, then try again.`,
  );
}

async function callOf(
  question: Question,
): Promise<Omit<cedar.StatefulAuthorizationCall, 'preparsedPolicySetId'>> {
  const {
    principal: { kind, name, role },
    action,
    decision,
    workOrder,
    step = '',
  } = question;
  const principal = { type: ENTITY_TYPES[kind], id: name };
  const resource = workOrder ? { type: 'WorkOrder', id: workOrder.id } : INSTALLATION;
  return {
    principal,
    action: { type: 'Action', id: action },
    resource,
    context: { roleAllows: roleAllows(question), decision, step },
    entities: [
      { uid: principal, attrs: { name, role }, parents: [] },
      { uid: resource, attrs: { ...(await workOrder?.facts()) }, parents: [] },
      {
        uid: { type: 'Action', id: action },
        attrs: {},
        parents: [{ type: 'Action', id: ACTIONS[action].group }],
      },
    ],
  };
}

/** Checks the text against the schema first, since a misspelt `forbid` would otherwise just never apply. */
export function cedarPolicy(file: string, text: string): Policy {
  const policies = { staticPolicies: text };
  const checked = cedar.validate({ schema: SCHEMA, policies });
  const [fault] =
    checked.type === 'failure' ? checked.errors : checked.validationErrors.map(({ error }) => error);
  if (fault) throw invalid(file, text, fault);
  const preparsedPolicySetId = randomUUID();
  cedar.preparsePolicySet(preparsedPolicySetId, policies);
  return {
    name: 'the Cedar policy',
    async allows(question) {
      const answer = cedar.statefulIsAuthorized({ ...(await callOf(question)), preparsedPolicySetId });
      if (answer.type === 'failure') throw new Error(answer.errors[0]?.message);
      // Cedar skips a policy that fails, which would turn a broken `forbid` into leave.
      const [skipped] = answer.response.diagnostics.errors;
      if (skipped) throw new Error(`${skipped.policyId} of ${file}: ${skipped.error.message}`);
      return answer.response.decision === 'allow';
    },
  };
}
