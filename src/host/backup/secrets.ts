// What a backup leaves out, so that reading one opens no door and restoring one reopens none.

import type { User } from '../../access/directory.ts';
import type { Rows } from '../../store/tables.ts';

/** Any of these may have been withdrawn since. */
const GRANTS = /^(token:|unconfined-by$)/;

/** Users stay, with what checks their credentials. With no owner, whoever came first could enrol as one. */
export async function* withoutGrants(rows: Rows): Rows {
  for await (const row of rows) {
    const [table, values] = row;
    const name = table === 'settings' ? String(values.name) : '';
    if (name.startsWith('user:')) {
      const user: User = { ...(JSON.parse(String(values.value)) as User), codes: {}, offer: undefined };
      yield [table, { ...values, value: JSON.stringify(user) }];
    } else if (!GRANTS.test(name)) yield row;
  }
}

export function isGitConfig(path: string): boolean {
  return /\/\.git\/(.+\/)?config(\.worktree|\.lock)?$/s.test(path) && !/\/\.git\/(logs|refs)\//.test(path);
}

/** With the lines that continue it. */
const LOGIN_SETTING = /^[ \t]*(extraheader|helper|sshcommand)[ \t]*=(.*\\\r?\n)*.*\r?\n?/gim;
/** Forges take a token alone in the place of a user's name. Elsewhere, a name alone is no secret. */
const LOGIN_IN_ADDRESS = /(?<=https?:\/\/)[^/\s]*@|(?<=:\/\/)[^/\s:]*:[^/\s]*@/gi;

/** An unconfined clone has the logins of the user's repository in its settings. */
export function withoutLogins(config: string): string {
  return config.replace(LOGIN_SETTING, '').replace(LOGIN_IN_ADDRESS, '');
}
