// Masks secrets in files that a step's own program wrote into the home, such as an agent's transcript.

import { constants } from 'node:fs';
import { readdir, type FileHandle } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { spellings } from './redactor.ts';
import { openStepFile } from './step-files.ts';

/** Anything shorter could be part of a file's syntax. */
const MIN_SECRET_BYTES = 8;
const BLOCK_BYTES = 1024 * 1024;
/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 2000;

/**
 * Overwrites each secret with as many `*`, in the files under `root` that changed after `since`. Nothing
 * moves, so a program that is still adding to a file is not disturbed.
 */
export async function scrubFiles(root: string, secrets: string[], since: number, folder = ''): Promise<void> {
  // A tool's JSON output is escaped once more in a transcript.
  const needles = [...new Set(secrets.flatMap(spellings).flatMap(spellings))]
    .map((secret) => Buffer.from(secret))
    .filter((needle) => needle.length >= MIN_SECRET_BYTES)
    .sort((a, b) => b.length - a.length);
  if (needles.length === 0) return;
  const entries = await readdir(join(root, folder), { recursive: true, withFileTypes: true }).catch(() => []);
  for (const entry of entries.filter((each) => each.isFile())) {
    const name = relative(root, join(entry.parentPath, entry.name));
    const file = await openStepFile(root, name, constants.O_RDWR).catch(() => undefined);
    try {
      if (file && (await file.stat()).ctimeMs >= since - CLOCK_SLACK_MS) await overwrite(file, needles);
    } finally {
      await file?.close();
    }
  }
}

async function overwrite(file: FileHandle, needles: Buffer[]): Promise<void> {
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES + (needles[0]?.length ?? 0));
  for (let offset = 0; ; offset += BLOCK_BYTES) {
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    const block = buffer.subarray(0, bytesRead);
    for (const needle of needles) {
      for (let at = block.indexOf(needle); at >= 0; at = block.indexOf(needle, at + needle.length)) {
        await file.write('*'.repeat(needle.length), offset + at);
      }
    }
    if (bytesRead < buffer.length) return;
  }
}
