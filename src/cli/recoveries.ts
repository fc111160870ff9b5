// A recovery that an owner did not ask for is a theft under way, so it is shown wherever the owner looks.

import type { Praxis } from '../client/client.ts';
import { hasCode } from '../protocol/errors.ts';
import { isUnused } from './context.ts';
import { listUsers } from './decide/methods.ts';
import { oneLine } from './text/escape.ts';
import { localTime } from './text/format.ts';

export async function recoveryWarnings(praxis: Praxis): Promise<string[]> {
  if (isUnused(praxis)) return [];
  const users = await listUsers(praxis).catch((error: unknown) => {
    // Agents and narrow tokens see no users.
    if (hasCode(error, 'FORBIDDEN')) return [];
    throw error;
  });
  return users.flatMap(({ name, recoveryFrom }) => {
    if (recoveryFrom === undefined) return [];
    const threat = `Someone on the coordinator's machine has asked to recover the credential of ${name}, and can replace it from ${localTime(recoveryFrom)}.`;
    return `${oneLine(threat)}\nUnless it is lost, stop that with: praxis user recover ${oneLine(name)} --cancel`;
  });
}
