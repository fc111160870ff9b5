// The URL of a home's database. No message holds it, since it may hold a password.

import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { PraxisError } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { Config } from './config.ts';
import { pathOf, secretFiles, valueOf } from './secrets.ts';

const FORM = 'postgresql://USER:PASSWORD@HOST:PORT/DATABASE';
/** A bare "/", "?" or "#" in a password ends the host early, and its rest would pass for a name. Or a bare "%". */
const MISREAD = /\/\/.*[/?#].*@|%(?![0-9a-f]{2})/i;

export interface DatabaseAddress {
  url: string;
  /** For messages: the URL without its password and parameters. */
  name: string;
}

function addressIn(text: string): DatabaseAddress {
  const url = URL.parse(text.trim());
  if (!url?.username || !/^postgres(ql)?:$/.test(url.protocol) || MISREAD.test(text))
    throw new Error(`expected ${FORM}, with any of / ? # % @ in the password percent-encoded`);
  if (!/^\/[^/]+$/.test(url.pathname)) throw new Error(`it names no database; expected ${FORM}`);
  // Otherwise PGPORT would choose the server, in whichever shell started the coordinator.
  url.port ||= '5432';
  return { url: url.href, name: `postgresql://${url.username}@${url.host}${url.pathname}` };
}

/** What was last found for a home, since a source may be a command that should not run twice. */
const known = new WeakMap<HomeLayout, DatabaseAddress>();

export async function databaseAddress(
  database: NonNullable<Config['database']>,
  home: HomeLayout,
): Promise<DatabaseAddress> {
  try {
    const address = addressIn(typeof database === 'string' ? database : await valueOf(database, home.root));
    known.set(home, address);
    return address;
  } catch (error) {
    throw new PraxisError(
      'INVALID_CONFIG',
      `${home.config}: database: ${(error as Error).message}. Mend it, then try again.`,
    );
  }
}

/** Of a home whose store is open. Sandboxes hide these. The home is hidden anyway, but its config may be a link to a file elsewhere. */
export function databaseFiles({ database }: Config, home: HomeLayout): string[] {
  if (database === undefined) return [];
  const config = realpathSync(home.config);
  const key = new URL(known.get(home)!.url).searchParams.get('sslkey');
  return [
    ...(dirname(config) === realpathSync(home.root) ? [] : [config]),
    ...secretFiles(typeof database === 'string' ? {} : { database }, home.root),
    ...(key ? [pathOf(key, process.cwd())] : []),
  ];
}

/** After a restart, steps may borrow from the coordinator's environment. */
export function withoutDatabase(environment: NodeJS.ProcessEnv, { database }: Config): NodeJS.ProcessEnv {
  if (database === undefined) return environment;
  const source = typeof database === 'object' && 'env' in database ? database.env : '';
  return { ...environment, PGPASSWORD: undefined, [source]: undefined };
}
