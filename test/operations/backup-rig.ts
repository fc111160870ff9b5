// Homes on either store, the stored home among them, and ways to look into a backup and to forge one.

import { fork } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, type TestContext } from 'vitest';
import { partFile, readManifest, type PartName } from '../../src/host/backup/manifest.ts';
import { withTables } from '../../src/host/backup/open-tables.ts';
import { readPart, writePart } from '../../src/host/backup/parts.ts';
import type { Status, Work } from '../../src/index.ts';
import type { Chore } from '../../src/protocol/chores.ts';
import { FORMAT_VERSION } from '../../src/store/sqlite-schema.ts';
import { SqliteTables } from '../../src/store/sqlite-tables.ts';
import { load, rowsOf } from '../../src/store/tables.ts';
import { KINDS, postgres } from '../store/place.ts';
import { databaseOf, execute } from '../support/stores.ts';
import { World, type WorldOptions } from '../support/world.ts';

export { KINDS };
export type Kind = (typeof KINDS)[number];

export const STORED_HOMES = join(import.meta.dirname, 'homes');

/** For a test that starts a dozen processes, one after another. */
export const PATIENT = { timeout: 300_000 };

export async function worldOn(context: TestContext, kind: Kind, options: WorldOptions = {}): Promise<World> {
  const database = kind === 'PostgreSQL' && (await (await postgres(context)).database());
  return World.create({ ...options, database });
}

/** No coordinator runs in it until it is first asked something. */
export const emptyWorld = (context: TestContext, kind: Kind, config?: string): Promise<World> =>
  worldOn(context, kind, { separate: true, config });

/** The stored home of the present format, with work in every state. */
export async function storedWorld(context: TestContext, kind: Kind): Promise<World> {
  const world = await emptyWorld(context, kind);
  cpSync(join(STORED_HOMES, `format-${FORMAT_VERSION}`), world.home, {
    recursive: true,
    filter: (path) => kind === 'SQLite' || !path.endsWith('praxis.db'),
  });
  if (kind === 'SQLite') return world;
  const stored = new SqliteTables(join(STORED_HOMES, `format-${FORMAT_VERSION}`, 'praxis.db'));
  await withTables(world.praxis.home, 'alone', (tables) =>
    load(tables, stored.standing!.epoch, rowsOf(stored)),
  );
  await stored.close();
  return world;
}

export function setFormat({ home }: World, format: number): void {
  execute(home, `${databaseOf(home) ? 'UPDATE coordinator SET format' : 'PRAGMA user_version'} = ${format}`);
}

/** Whatever its format, in an order that does not depend on the store. */
export function contentsOf(world: World): Promise<{ format?: number; rows: string[] }> {
  return withTables(world.praxis.home, 'beside', async (tables) => {
    const rows = await Array.fromAsync(rowsOf(tables), (row) => JSON.stringify(row));
    return { format: tables.standing?.format, rows: rows.sort() };
  });
}

/** Each file's digest and each link's target, by path. */
export function filesIn(folder: string): Record<string, string> {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return Object.fromEntries(
    entries
      .filter((entry) => entry.isFile() || entry.isSymbolicLink())
      .map((entry) => {
        const path = join(entry.parentPath, entry.name);
        return [
          relative(folder, path),
          entry.isFile() ? hash('sha256', readFileSync(path)) : readlinkSync(path),
        ];
      }),
  );
}

function linesOf(folder: string, part: PartName): Promise<unknown[][]> {
  return Array.fromAsync(readPart(partFile(folder, part), readManifest(folder).parts[part])) as Promise<
    unknown[][]
  >;
}

/** All that a backup holds, unpacked, as one text. */
export async function textIn(folder: string): Promise<string> {
  const lines = (
    await Promise.all((['rows', 'work', 'files'] as const).map((part) => linesOf(folder, part)))
  ).flat();
  const plain = lines.map((line) => (line[0] === 'bytes' ? atob(line[1] as string) : JSON.stringify(line)));
  return [readFileSync(join(folder, 'manifest.json'), 'utf8'), ...plain].join('\n');
}

/** Changes a part, and the manifest to match. */
export async function forge(
  folder: string,
  part: PartName,
  change: (lines: unknown[][]) => unknown[],
): Promise<void> {
  const manifest = readManifest(folder);
  manifest.parts[part] = await writePart(partFile(folder, part), change(await linesOf(folder, part)));
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
}

export async function release(world: World, work: Work, spent?: string): Promise<Status> {
  const note = 'Nothing else happened.';
  await world.decide({ type: 'reconcile', workOrderId: work.id, steps: [], applied: false, note, spent });
  return work.wait();
}

/** Does the chore in a process that is killed at its nth kind of write. False if it has fewer, and has finished. */
export async function killedAt(nth: number, chore: Chore): Promise<boolean> {
  const child = fork(
    join(import.meta.dirname, 'backup-killed-main.ts'),
    [JSON.stringify(chore), String(nth)],
    {
      execArgv: [],
    },
  );
  const [code, signal] = await once(child, 'exit');
  expect(signal ?? code).toBeOneOf(['SIGKILL', 0]);
  return signal !== null;
}
