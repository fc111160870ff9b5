/** Each may do all that those before it may. */
export const ROLES = ['viewer', 'operator', 'approver', 'owner'] as const;
