import { createContext, use } from 'react';
import type { Role } from '../../../src/protocol/identity.ts';
import type { QueryResults } from '../../../src/protocol/queries.ts';
import { ROLES } from '../../../src/protocol/roles.ts';

export type Me = QueryResults['whoami'];

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me {
  return use(MeContext)!;
}

/** Only for hiding what would be refused: the coordinator decides. */
export function useCan(role: Role): boolean {
  return ROLES.indexOf(useMe().principal.role) >= ROLES.indexOf(role);
}

/** A link from `praxis ui` stands for the home's operator, which decides with the proof of whoever sits at it. */
export function useCanDecide(role: Role = 'approver'): boolean {
  const { kind } = useMe().principal;
  return useCan(kind === 'HUMAN' ? role : 'operator');
}
