// A backup, restore or migration that SIGKILLs itself just after its nth kind of write: backup-killed-main CHORE N
// A kind is a line of Praxis that changes a file, or a statement that changes the home's store.

import fs from 'node:fs';
import promises from 'node:fs/promises';
import { enableCompileCache, syncBuiltinESMExports } from 'node:module';
import { DatabaseSync } from 'node:sqlite';
import type { Chore } from '../../src/protocol/chores.ts';

enableCompileCache();
const chore = JSON.parse(process.argv[2]!) as Extract<Chore, { type: 'backup' | 'restore' | 'migrate' }>;
const seen = new Set<string>();

function wrote(kind: string | undefined): void {
  if (kind && seen.add(kind).size === Number(process.argv[3])) process.kill(process.pid, 'SIGKILL');
}

function watch(
  owner: object,
  name: string,
  kindOf: (self: never, first: string) => string | undefined,
): void {
  const methods = owner as Record<string, (...given: unknown[]) => unknown>;
  const real = methods[name]!;
  methods[name] = function (...given) {
    const kind = kindOf(this as never, String(given[0]));
    const result = real.apply(this, given);
    if (result instanceof Promise) return result.finally(() => wrote(kind));
    wrote(kind);
    return result;
  };
}

/** The first write in all of unpack.ts stands for the others there. */
const caller = (): string | undefined => /\/src\/(\S+unpack\.ts|\S+)/.exec(new Error().stack!)?.[1];
const verbOf = (statement: string): string | undefined =>
  /^(DROP|INSERT|COMMIT|PRAGMA journal_mode = WAL)/.exec(statement)?.[0];

for (const name of ['renameSync', 'writeFileSync', 'appendFileSync', 'rmSync']) watch(fs, name, caller);
watch(fs, 'mkdirSync', (_, path) => (fs.existsSync(path) ? undefined : caller()));
watch(promises, 'rm', (_, path) =>
  fs.existsSync(path) ? path.replace(/.*\//, '').replace(/^(?!restoring).*/, 'rm') : undefined,
);
watch(
  DatabaseSync.prototype,
  'exec',
  (database: DatabaseSync, statement) => verbOf(statement) && `${database.location()} ${verbOf(statement)}`,
);
syncBuiltinESMExports();

const { homeLayout } = await import('../../src/protocol/home.ts');
const home = homeLayout(chore.home);
if (fs.existsSync(home.config)) {
  const { Session } = await import('../../src/store/postgres-session.ts');
  for (const name of ['script', 'rows']) watch(Session.prototype, name, (_, statement) => verbOf(statement));
}
if (chore.type === 'backup')
  await (await import('../../src/host/backup/backup.ts')).backUp(home, chore.folder);
if (chore.type === 'restore')
  await (await import('../../src/host/backup/restore.ts')).restore(home, chore.folder);
if (chore.type === 'migrate') {
  const { FROM_OLDER } = await import('./upgrade-older.ts');
  await (await import('../../src/host/backup/migrate.ts')).migrate(home, chore.folder, FROM_OLDER);
}
