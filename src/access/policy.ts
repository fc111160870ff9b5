// What can be asked for, and the interface through which a policy allows it.

import type { Command } from '../protocol/commands.ts';
import type { Principal, Role } from '../protocol/identity.ts';
import type { Query } from '../protocol/queries.ts';
import { insightQueries, type InsightQuery } from '../protocol/insights.ts';
import { ROLES } from '../protocol/roles.ts';

export type Action =
  | Command['type']
  | Query['type']
  | 'challenge'
  | 'events'
  | 'artifact'
  | 'link'
  | 'verify'
  | 'oversee'
  | 'metrics';

/** `own` is about the caller alone, and no policy is asked. */
type Group = 'own' | 'read' | 'operate' | 'decide' | 'administer';

export interface Rule {
  group: Group;
  /** An AGENT may be allowed it. */
  agents?: true;
  /** The home's operator may, whatever the policy: it owns the files and the process anyway. */
  home?: true;
  /** A token for one work order may, though this names none. */
  anyScope?: true;
}

const READ: Rule = { group: 'read', agents: true };
const OWN: Rule = { group: 'own' };
const OPERATE: Rule = { group: 'operate' };
const DECIDE: Rule = { group: 'decide' };
const ADMINISTER: Rule = { group: 'administer' };
const insights = Object.fromEntries(insightQueries.map(({ shape }) => [shape.type.value, READ]));

export const ACTIONS: Record<Action, Rule> = {
  whoami: { ...OWN, agents: true, anyScope: true },
  receipt: { ...OWN, agents: true, anyScope: true },
  'token.revoke': { ...OWN, agents: true, anyScope: true },
  link: { ...OWN, anyScope: true },
  verify: { ...OWN, anyScope: true },
  users: OWN,
  tokens: OWN,
  enroll: OWN,
  'user.recoveryCode': OWN,
  'passkey.remove': OWN,

  list: { ...READ, anyScope: true },
  events: { ...READ, anyScope: true },
  artifact: { ...READ, anyScope: true },
  status: READ,
  wait: READ,
  why: READ,
  inputs: READ,
  history: READ,
  logs: READ,
  diff: READ,
  material: READ,
  /** They sum over every work order, so they are not for a token that sees one. */
  metrics: { group: 'read' },
  ...(insights as Record<InsightQuery['type'], Rule>),

  start: { ...OPERATE, agents: true },
  propose: { ...OPERATE, agents: true },
  schedule: OPERATE,
  unschedule: OPERATE,
  rerun: OPERATE,
  pause: OPERATE,
  resume: OPERATE,
  cancel: OPERATE,
  retry: OPERATE,
  signal: OPERATE,
  probe: OPERATE,
  workflows: OPERATE,
  prepare: OPERATE,
  /** Showing a human a decision, and passing on that human's proof. */
  challenge: OPERATE,

  approve: DECIDE,
  reject: DECIDE,
  answer: DECIDE,
  limit: DECIDE,
  reconcile: DECIDE,
  change: DECIDE,
  replace: DECIDE,
  invalidate: DECIDE,

  'user.invite': ADMINISTER,
  'user.assign': ADMINISTER,
  'user.remove': ADMINISTER,
  'user.reset': ADMINISTER,
  'token.create': ADMINISTER,
  'user.recover': { ...ADMINISTER, home: true },
  waive: { ...ADMINISTER, home: true },
  stop: { ...ADMINISTER, home: true },
  audit: { ...ADMINISTER, home: true },
  gc: { ...ADMINISTER, home: true },
  gcPreview: { ...ADMINISTER, home: true },
  gcProgress: { ...ADMINISTER, home: true },
  import: { ...ADMINISTER, home: true },
  /** Seeing every user and token, and revoking the tokens of others. */
  oversee: { ...ADMINISTER, home: true },
};

/** Of a root work order. What concerns a child is asked about its root. */
export interface OrderFacts {
  name: string;
  startedBy: string;
  source: string;
}

export interface Question {
  principal: Principal;
  action: Action;
  /** The principal is a human who has just been verified, and is deciding. */
  decision: boolean;
  workOrder?: { id: string; facts(): Promise<OrderFacts> };
  /** Of a decision: its step, as the root sees it and without indices. */
  step?: string;
}

/** It can only narrow what the fixed rules leave open. If it throws, the answer is no. */
export interface Policy {
  /** As a refusal names it. */
  name: string;
  allows(question: Question): boolean | Promise<boolean>;
}

const LEAST_ROLE: Record<Group, Role> = {
  own: 'viewer',
  read: 'viewer',
  operate: 'operator',
  decide: 'approver',
  administer: 'owner',
};

export function roleAllows({ principal, action, decision }: Question): boolean {
  const has = (role: Role): boolean => ROLES.indexOf(principal.role) >= ROLES.indexOf(role);
  return has(LEAST_ROLE[ACTIONS[action].group]) && (!decision || has('approver'));
}

export const ROLE_POLICY: Policy = { name: 'the role policy', allows: roleAllows };
