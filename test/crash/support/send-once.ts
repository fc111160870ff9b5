// The public API without the library's help: nothing is sent again, and no coordinator is started.

import { readFileSync } from 'node:fs';
import { findCoordinator } from '../../../src/client/coordinator.ts';
import { ConnectionLost, Transport } from '../../../src/client/transport.ts';
import type { HomeLayout } from '../../../src/protocol/home.ts';

/** Undefined when no answer came, in which case the message may or may not have arrived. */
export async function sendOnce<Result>(
  home: HomeLayout,
  path: string,
  message: object,
): Promise<Result | undefined> {
  const endpoint = await findCoordinator(home);
  if (!endpoint) return undefined;
  const transport = new Transport({ ...endpoint, token: readFileSync(home.operatorToken, 'utf8') });
  try {
    return await transport.json<Result>(path, JSON.stringify(message));
  } catch (error) {
    if (error instanceof ConnectionLost) return undefined;
    throw error;
  } finally {
    transport.close();
  }
}
