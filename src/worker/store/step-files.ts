// Reads and removes what a step left. The step chose these names, and a function's worker is still running,
// so no link is followed and nothing but a regular file is read.

import { execFile } from 'node:child_process';
import { constants, lstatSync, readdirSync } from 'node:fs';
import { open, readlink, realpath, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Artifact } from '../../protocol/executor.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import { IncomingFile } from './content-store.ts';
import { Redactor, redactText } from './redactor.ts';

const MAX_ARTIFACTS = 1000;
const MAX_ENTRIES = 10_000;

/** Opens `name` under `root`, a folder that the step could not replace. */
export async function openStepFile(root: string, name: string, mode: number): Promise<FileHandle> {
  const path = join(await realpath(root), name);
  const file = await open(path, mode | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const opened =
      process.platform === 'linux' ? await readlink(`/proc/self/fd/${file.fd}`) : await realpath(path);
    if (opened !== path || !(await file.stat()).isFile()) throw new Error(`${name} is not a regular file.`);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

export async function* readStepFile(root: string, name: string): AsyncGenerator<Buffer> {
  const file = await openStepFile(root, name, constants.O_RDONLY);
  try {
    yield* file.createReadStream({ autoClose: false });
  } finally {
    await file.close();
  }
}

/** Stores the regular files in the folder `name` under `root`. */
export async function storeArtifacts(
  home: HomeLayout,
  root: string,
  name: string,
  secrets: string[],
): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (const file of listFiles(join(root, name))) {
    const incoming = new IncomingFile(home);
    const redactor = new Redactor(secrets);
    try {
      for await (const chunk of readStepFile(root, join(name, file))) incoming.write(redactor.push(chunk));
      incoming.write(redactor.end());
      artifacts.push({ name: redactText(file, secrets), ...(await incoming.commit()) });
    } finally {
      incoming.discard();
    }
  }
  return artifacts;
}

function listFiles(top: string): string[] {
  if (!lstatSync(top, { throwIfNoEntry: false })?.isDirectory()) return [];
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const entry of readdirSync(join(top, folder), { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      else if (entry.isFile()) files.push(folder + entry.name);
    }
    if (files.length > MAX_ARTIFACTS || folders.length > MAX_ENTRIES) {
      throw new Error(`A step can hand on at most ${MAX_ARTIFACTS} artifacts. Pack them into an archive.`);
    }
  }
  return files.sort();
}

export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async (error: unknown) => {
    if (process.platform === 'win32') throw error;
    // Some tools, Go among them, leave folders that their owner cannot write.
    await promisify(execFile)('chmod', ['-R', 'u+rwx', path]);
    await remove();
  });
}
