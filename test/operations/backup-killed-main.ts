// A backup, restore or migration that SIGKILLs itself just after its nth kind of write: backup-killed-main CHORE N
// A kind is a line of Praxis that changes a file, or a sort of statement that changes the home's store.

import fs from 'node:fs';
import promises from 'node:fs/promises';
import { enableCompileCache, syncBuiltinESMExports } from 'node:module';
import { DatabaseSync, StatementSync } from 'node:sqlite';
import type { Chore } from '../../src/protocol/chores.ts';
import { homeLayout } from '../../src/protocol/home.ts';

enableCompileCache();
const chore = JSON.parse(process.argv[2]!) as Extract<Chore, { type: 'backup' | 'restore' | 'migrate' }>;
const home = homeLayout(chore.home);
const seen = new Set<string>();
const TO_WAL = 'PRAGMA journal_mode = WAL';

function wrote(kind: string | false | undefined): void {
  if (kind && seen.add(kind).size === Number(process.argv[3])) process.kill(process.pid, 'SIGKILL');
}

function watch(
  owner: object,
  name: string,
  kindOf: (first: string, self: never) => string | false | undefined,
): void {
  const methods = owner as Record<string, (...given: unknown[]) => unknown>;
  const real = methods[name]!;
  methods[name] = function (...given) {
    const kind = kindOf(typeof given[0] === 'string' ? given[0] : '', this as never);
    const result = real.apply(this, given);
    if (result instanceof Promise) return result.finally(() => wrote(kind));
    wrote(kind);
    return result;
  };
}

/** One kill is enough in what unpacks, and in the backup that a migration takes. */
function caller(): string | undefined {
  const line = /\/src\/(\S+)/.exec(new Error().stack!)?.[1];
  if (chore.type === 'migrate' && /\/(backup|manifest|sqlite-tables)\.ts/.test(line ?? ''))
    return line!.split(':')[0];
  return line?.replace(/(?<=unpack\.ts).*/, '');
}

const verbOf = (statement: string): string | undefined =>
  ['DROP', 'INSERT', 'COMMIT', TO_WAL].find((verb) => statement.startsWith(verb));

for (const name of ['renameSync', 'writeFileSync', 'appendFileSync']) watch(fs, name, caller);
watch(fs, 'mkdirSync', (path) => !fs.existsSync(path) && caller());
watch(fs, 'rmSync', (path) => fs.existsSync(path) && caller());
watch(promises, 'rm', (path) => path === home.restoring && path);
watch(
  DatabaseSync.prototype,
  'exec',
  (sql, self: DatabaseSync) => self.location() === home.database && verbOf(sql),
);
watch(StatementSync.prototype, 'run', (_, self: StatementSync) => seen.has(TO_WAL) && verbOf(self.sourceSQL));
syncBuiltinESMExports();
if (fs.existsSync(home.config)) {
  const { Session } = await import('../../src/store/postgres-session.ts');
  for (const name of ['script', 'rows']) watch(Session.prototype, name, verbOf);
}

if (chore.type === 'backup')
  await (await import('../../src/host/backup/backup.ts')).backUp(home, chore.folder);
if (chore.type === 'restore')
  await (await import('../../src/host/backup/restore.ts')).restore(home, chore.folder);
if (chore.type === 'migrate') {
  const { FROM_OLDER } = await import('./upgrade-older.ts');
  await (await import('../../src/host/backup/migrate.ts')).migrate(home, chore.folder, FROM_OLDER);
}
