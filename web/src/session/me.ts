import { createContext, use } from 'react';
import type { Role } from '../../../src/protocol/identity.ts';
import type { QueryResults } from '../../../src/protocol/queries.ts';

export type Me = QueryResults['whoami'];

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me {
  return use(MeContext)!;
}

export const ROLES: Role[] = ['viewer', 'operator', 'approver', 'owner'];

/** Only for hiding what would be refused: the coordinator decides. */
export function useCan(role: Role): boolean {
  return ROLES.indexOf(useMe().principal.role) >= ROLES.indexOf(role);
}
