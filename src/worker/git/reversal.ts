// Works out what the files become when some writes are taken back and all others stay. It touches no work tree.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from './git.ts';
import { records } from './stage.ts';
import type { Stretch } from './write-log.ts';

const MAX_MERGED_BYTES = 16 * 1024 * 1024;
const NEWLINE = 0x0a;

/** A file as `MODE OBJECT`, or undefined where there is none. */
export type Version = string | undefined;

interface FileChange {
  path: string;
  before: Version;
  after: Version;
}

export interface Reversal {
  /** Only the files that differ from the starting tree. */
  files: Map<string, Version>;
  /** Later work rests on the very lines that would go, so these stay as they are. */
  conflicts: Set<string>;
}

export async function filesOf(git: Git, tree: string): Promise<Map<string, string>> {
  const entries = records(await git.bytes(['ls-tree', '-r', '-z', '--full-tree', tree]));
  return new Map(
    entries.map((entry) => {
      const tab = entry.indexOf('\t');
      const [mode, , object] = entry.slice(0, tab).split(' ');
      return [entry.slice(tab + 1), `${mode} ${object}`];
    }),
  );
}

export async function changesOf(git: Git, { before, after }: Stretch): Promise<FileChange[]> {
  const fields = records(await git.bytes(['diff-tree', '-r', '-z', '--raw', '--no-renames', before, after]));
  const version = (mode?: string, object?: string): Version =>
    mode === '000000' ? undefined : `${mode} ${object}`;
  return Array.from({ length: fields.length / 2 }, (_, at) => {
    const [oldMode, newMode, oldObject, newObject] = fields[2 * at]!.slice(1).split(' ');
    return {
      path: fields[2 * at + 1]!,
      before: version(oldMode, oldObject),
      after: version(newMode, newObject),
    };
  });
}

/** `writes` are oldest first. `scratch` is a folder that `git` can read. */
export async function reverse(git: Git, scratch: string, tree: string, writes: Stretch[]): Promise<Reversal> {
  const start = await filesOf(git, tree);
  const files = new Map<string, Version>();
  const conflicts = new Set<string>();
  for (const write of writes.toReversed()) {
    for (const change of await changesOf(git, write)) {
      const { path, before, after } = change;
      const now = files.has(path) ? files.get(path) : start.get(path);
      if (conflicts.has(path) || now === before) continue;
      const merged = now === after ? undefined : await merge(git, scratch, change, now);
      if (now === after || merged !== undefined) files.set(path, merged ?? before);
      else conflicts.add(path);
    }
  }
  for (const [path, version] of files)
    if (conflicts.has(path) || version === start.get(path)) files.delete(path);
  return { files, conflicts };
}

/** `now` without the change, or undefined if the two cannot be told apart. */
async function merge(
  git: Git,
  scratch: string,
  { before, after }: FileChange,
  now: Version,
): Promise<Version> {
  if (!now || !after || [before, after, now].some((version) => version && !version.startsWith('100')))
    return undefined;
  const [old, written, present] = await Promise.all([read(git, before), read(git, after), read(git, now)]);
  if ([old, written, present].some(({ length }) => length > MAX_MERGED_BYTES)) return undefined;
  const content =
    withoutAppended(old, written, present) ??
    (before && (await mergeLines(git, scratch, [present, written, old])));
  if (!content) return undefined;
  const mode = before && modeOf(now) === modeOf(after) ? modeOf(before) : modeOf(now);
  return `${mode} ${await git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input: content })}`;
}

function modeOf(version: string): string {
  return version.split(' ')[0]!;
}

function read(git: Git, version: Version): Promise<Buffer> {
  if (version === undefined) return Promise.resolve(Buffer.alloc(0));
  return git.bytes(['cat-file', 'blob', version.split(' ')[1]!], { maxBytes: MAX_MERGED_BYTES });
}

/** Git calls neighbouring lines a conflict, but one append after another is plain. */
function withoutAppended(old: Buffer, written: Buffer, present: Buffer): Buffer | undefined {
  const grew = (from: Buffer, to: Buffer): boolean =>
    (from.length === 0 || from.at(-1) === NEWLINE) && to.subarray(0, from.length).equals(from);
  if (present.includes(0) || !grew(old, written) || !grew(written, present)) return undefined;
  return Buffer.concat([old, present.subarray(written.length)]);
}

async function mergeLines(git: Git, scratch: string, sides: Buffer[]): Promise<Buffer | undefined> {
  const paths = sides.map((_, at) => join(scratch, `side-${at}`));
  await Promise.all(sides.map((side, at) => writeFile(paths[at]!, side)));
  // It fails for a conflict, and for a binary file.
  return git.bytes(['merge-file', '--stdout', '--quiet', ...paths]).catch(() => undefined);
}
