import type { Principal } from '../protocol/identity.ts';

/** Where a request came in. The private socket counts as loopback. */
export interface Site {
  origin: string;
  gateway: boolean;
}

export interface Caller {
  principal: Principal;
  site: Site;
}

/** The holder of the operator credential in the home, who may be any local program. */
export const OPERATOR: Principal = { kind: 'SERVICE', name: 'operator', role: 'operator' };

/** The holder of the agent credential in the home. */
export const ASSISTANT: Principal = { kind: 'AGENT', name: 'agent', role: 'operator' };

/** The operator itself, or a console that it has opened. */
export function isHome({ kind, name }: Principal): boolean {
  return kind === OPERATOR.kind && name === OPERATOR.name;
}
