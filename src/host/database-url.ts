// The URL of a home's database. No message holds it, since it may hold a password.

import { PraxisError } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { Config } from './config.ts';
import { valueOf } from './secrets.ts';

const FORM = 'postgresql://USER:PASSWORD@HOST:PORT/DATABASE';

export interface DatabaseAddress {
  url: string;
  /** For messages: the URL without its password and parameters. */
  name: string;
}

function addressIn(text: string): DatabaseAddress {
  const url = URL.parse(text.trim());
  // A bare "/", "?" or "#" in a password ends the host early, and parts of the password would pass for other things.
  if (
    !url ||
    !/^postgres(ql)?:$/.test(url.protocol) ||
    `${url.pathname}${url.hash}`.includes('@') ||
    !url.username
  )
    throw new Error(`expected ${FORM}, with any of / ? # % in the password percent-encoded`);
  if (!/^\/[^/]+$/.test(url.pathname)) throw new Error(`it names no database; expected ${FORM}`);
  // Otherwise PGPORT would choose the server, in whichever shell started the coordinator.
  url.port ||= '5432';
  return { url: url.href, name: `postgresql://${url.username}@${url.host}${url.pathname}` };
}

export async function databaseAddress(
  database: NonNullable<Config['database']>,
  home: HomeLayout,
): Promise<DatabaseAddress> {
  try {
    return addressIn(typeof database === 'string' ? database : await valueOf(database, home.root));
  } catch (error) {
    throw new PraxisError(
      'INVALID_CONFIG',
      `${home.config}: database: ${(error as Error).message}. Mend it, then try again.`,
    );
  }
}
