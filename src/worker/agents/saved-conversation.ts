// A folder for each conversation, in which the program keeps its history. A branch is a copy of the folder,
// which works whether or not the program can fork.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { sessionsFolder } from '../../protocol/run-folder.ts';
import type { AgentRequest } from './adapter.ts';

export interface SavedConversation {
  folder: string;
  /** The conversation to load, by the program's own id. */
  earlier?: { id: string; mode: 'resume' | 'continue'; folder: string };
  /** The id by which the engine knows it. */
  sessionOf: (programId: string) => string;
}

export async function openConversation(request: AgentRequest): Promise<SavedConversation> {
  const { attempt, job } = request;
  const folderOf = (name: string): string => join(sessionsFolder(attempt.task.place.folder), name);
  const [, known, id] = /^([0-9a-f-]{36}):(\w.*)$/s.exec(job.session?.id ?? '') ?? [];
  const earlier =
    job.session && known && id && existsSync(folderOf(known))
      ? { id, mode: job.session.mode, folder: folderOf(known) }
      : undefined;
  if (!earlier && job.session?.from)
    return openConversation({
      ...request,
      job: { ...job, session: { id: job.session.from, mode: 'continue' } },
    });
  if (job.session?.mode === 'continue' && !earlier) {
    throw new Error(`The conversation to continue, ${job.session.id}, is not among this run's.`);
  }
  const name = known && earlier?.mode === 'resume' ? known : randomUUID();
  const folder = folderOf(name);
  mkdirSync(folder, { recursive: true });
  if (earlier?.mode === 'continue')
    await cp(earlier.folder, folder, { recursive: true, verbatimSymlinks: true });
  return { folder, earlier, sessionOf: (programId) => `${name}:${programId}` };
}
