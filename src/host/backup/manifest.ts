// The manifest names every part of a backup with its digest. It is written last, so a folder without one is no backup.

import { hash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PraxisError } from '../../protocol/errors.ts';
import { digestOfFile, syncFolder } from '../../worker/store/content-store.ts';
import { Damage } from './parts.ts';

export const SNAPSHOT_FORMAT = 'aiws-engine-snapshot/1';
const MANIFEST = 'manifest.json';
const MAX_MANIFEST_BYTES = 64 * 1024 * 1024;

const count = z.int().min(0);
const part = z.strictObject({ sha256: z.string(), bytes: count, lines: count, unpackedBytes: count });

const schema = z.strictObject({
  format: z.literal(SNAPSHOT_FORMAT),
  /** That of the rows. */
  storeFormat: count,
  takenAt: count.max(8e15),
  epoch: count.max(2 ** 48),
  home: z.string().min(1),
  parts: z.strictObject({ rows: part, work: part, files: part }),
  /** What was wrong with the home already. */
  problems: z.array(z.strictObject({ workOrderId: z.string().optional(), text: z.string() })),
  ahead: z.array(z.strictObject({ workOrderId: z.string(), steps: z.array(z.string()) })),
  leftOut: z.array(z.string()),
});

export type Manifest = z.infer<typeof schema>;
export type PartName = keyof Manifest['parts'];

export const partFile = (folder: string, name: PartName): string => join(folder, `${name}.jsonl.zst`);

/** Gives its digest, which stands for the whole backup. */
export async function writeManifest(folder: string, manifest: Manifest): Promise<string> {
  const text = `${JSON.stringify(manifest, null, 2)}\n`;
  const draft = join(folder, `${MANIFEST}.new`);
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  await syncFolder(folder);
  renameSync(draft, join(folder, MANIFEST));
  await syncFolder(folder);
  return digestOf(manifest);
}

/** Of the value, so that a copy with other line endings has the same. */
export function digestOf(manifest: Manifest): string {
  return hash('sha256', JSON.stringify(schema.parse(manifest)));
}

export function readManifest(folder: string): Manifest {
  const file = join(folder, MANIFEST);
  if (!existsSync(file)) {
    const cause = existsSync(folder)
      ? `${folder} has no ${MANIFEST}, so it is no backup, or one that was never finished`
      : `There is no folder ${folder}`;
    throw new PraxisError('NOT_FOUND', `${cause}. Name a folder that "praxis backup" has written.`);
  }
  if (sizeOf(file) > MAX_MANIFEST_BYTES) throw new Damage(`${file} is larger than 64 MiB`);
  const value = jsonIn(file);
  const format = z.object({ format: z.string().max(100) }).safeParse(value).data?.format;
  if (format !== undefined && format !== SNAPSHOT_FORMAT)
    throw new PraxisError(
      'UNSUPPORTED',
      `${folder} has the format ${format}, and this Praxis reads ${SNAPSHOT_FORMAT}. Restore it with the release that wrote it.`,
    );
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw new Damage(`in ${file}, ${path.join('.') || 'the value'} is wrong (${message})`);
}

export async function checkParts(folder: string, parts: Manifest['parts']): Promise<void> {
  for (const [name, { bytes, sha256 }] of Object.entries(parts)) {
    const file = partFile(folder, name as PartName);
    const size = sizeOf(file);
    if (size !== bytes) throw new Damage(`${file} has ${size} bytes, and should have ${bytes}`);
    if ((await digestOfFile(file)) !== sha256) throw new Damage(`${file} is altered`);
  }
}

/** Reading a pipe or a device might never end. */
function sizeOf(file: string): number {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Damage(`${file} is ${stats ? 'no file' : 'missing'}`);
  return stats.size;
}

function jsonIn(file: string): unknown {
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    return JSON.parse(text);
  } catch {
    throw new Damage(`${file} is not JSON`);
  }
}
