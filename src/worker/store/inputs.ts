// What a step is handed: checked against its digests, and laid out where the step can read it.

import { randomUUID } from 'node:crypto';
import { copyFile, link, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Manifest, StoredFile, Task, Text } from '../../protocol/executor.ts';
import { artifactPath, type HomeLayout } from '../../protocol/home.ts';
import { renameOver, SEALED } from '../../protocol/platform.ts';
import { unstarted } from '../failure.ts';
import { inputsFolder } from '../../protocol/run-folder.ts';
import { bytesOf, matchesDigest } from './content-store.ts';

export interface Inputs {
  /** With a `path` for each artifact and stored output. */
  handoffs: Manifest[];
  /** The handoffs had stored files. */
  received: boolean;
}

export async function prepareInputs(home: HomeLayout, task: Task): Promise<Inputs> {
  const handed = task.handoffs.flatMap(({ stored, artifacts = [] }) =>
    stored ? [stored, ...artifacts] : artifacts,
  );
  const quoted = textsOf(task).flatMap((text) => text.filter((piece) => typeof piece !== 'string'));
  await verify(home, [...handed, ...quoted]);
  for (const { path, content } of task.files) {
    await replaceFile(path, (draft) => writeFile(draft, bytesOf(home, content), { mode: SEALED }));
  }
  if (handed.length === 0)
    return { handoffs: task.handoffs, received: task.handoffs.some(({ handover }) => handover) };

  const pathOf = ({ digest }: StoredFile): string =>
    task.place.confined
      ? join(inputsFolder(task.place.folder), 'stored', digest)
      : artifactPath(home, digest);
  for (const file of task.place.confined ? handed : []) {
    const source = artifactPath(home, file.digest);
    await replaceFile(pathOf(file), (draft) => link(source, draft).catch(() => copyFile(source, draft)));
  }
  const handoffs = task.handoffs.map((manifest) => ({
    ...manifest,
    stored: manifest.stored && { ...manifest.stored, path: pathOf(manifest.stored) },
    artifacts: manifest.artifacts?.map((artifact) => ({ ...artifact, path: pathOf(artifact) })),
  }));
  return { handoffs, received: true };
}

function textsOf({ job, files }: Task): Text[] {
  const texts = files.map((file) => file.content);
  if (job.kind === 'run') texts.push(job.stdin ?? [], ...Object.values(job.env));
  if (job.kind === 'agent') texts.push(job.prompt);
  return texts;
}

async function verify(home: HomeLayout, files: StoredFile[]): Promise<void> {
  for (const file of new Map(files.map((each) => [each.digest, each])).values()) {
    if (await matchesDigest(home, file)) continue;
    const path = artifactPath(home, file.digest);
    throw unstarted('ARTIFACT_MISMATCH', `The stored file ${path} is missing or has been altered.`);
  }
}

/** Another step may be reading the same file, so it appears whole or not at all. */
async function replaceFile(path: string, create: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await create(draft);
    renameOver(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
