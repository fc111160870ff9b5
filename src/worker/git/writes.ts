// Snapshots a private clone as writing attempts begin and end, so that a change can take their work back. This is
// bookkeeping and no guard, so it trusts a lasting index, and its failure fails no step.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Place, Task } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import { AttemptEnd, messageOf } from '../failure.ts';
import { removeTree } from '../store/step-files.ts';
import type { Clone } from './branch.ts';
import type { Git } from './git.ts';
import { initBorrower, repositoryOf } from './repository.ts';
import { workspaceGit } from './snapshot.ts';
import { differsFromIndex, resetIndex, restageFiles } from './stage.ts';
import { WriteLog, type Mark } from './write-log.ts';

/** For so long, the last snapshot serves as the next step's start. After that, a person may have edited the files. */
const FRESH_MS = 1000;

interface Request {
  edge: 'begin' | 'end';
  task: Task;
  resolve(problem: string | undefined): void;
}

const trackers = new Map<string, Tracker>();

/** Never rejects: a failure comes back as a line for the step's log. */
export function noteWrites(host: Host, task: Task, edge: Request['edge']): Promise<string | undefined> {
  const clone = task.place.workspace;
  if (clone.type !== 'branch') return Promise.resolve(undefined);
  const tracker = trackers.get(clone.path) ?? new Tracker(host, clone);
  trackers.set(clone.path, tracker);
  return new Promise((resolve) => tracker.take({ edge, task, resolve }));
}

/**
 * For a job that has the clone to itself and is about to change it. What has changed since the last snapshot goes
 * to the attempts that were lost, and what changes next to no step at all.
 */
export async function closeBooks(host: Host, task: Task): Promise<string | undefined> {
  const problem = await noteWrites(host, task, 'end');
  trackers.get(task.place.workspace.path)?.retire();
  return problem;
}

/** Git with the log's repository and index, on the clone's files. No other git may be at work there. */
export async function openBooks(
  host: Host,
  place: Place,
  clone: Clone,
  access: 'read' | 'write',
): Promise<Git> {
  const source = await repositoryOf(place);
  if (!source) throw new Error('This workspace is not a private clone.');
  const log = new WriteLog(host.home, clone);
  const { folder } = log;
  const isNew = log.mark() === undefined;
  if (isNew) {
    await removeTree(folder);
    await initBorrower(source, folder, 'bare');
  }
  rmSync(join(folder, 'index.lock'), { force: true });
  const confined = await workspaceGit(host, place, source, (mounts) => {
    mounts[access](clone.path);
    mounts.protect(join(clone.path, '.git'));
    mounts.write(folder);
  });
  const git = confined.at(clone.path, { GIT_DIR: folder, GIT_WORK_TREE: clone.path });
  if (isNew && clone.base !== undefined) await resetIndex(git, clone.base);
  return git;
}

/** Lives while one clone is in use. Attempts that begin or end together share a snapshot. */
class Tracker {
  readonly #host: Host;
  readonly #clone: Clone;
  readonly #log: WriteLog;
  readonly #running = new Set<string>();
  readonly #waiting: Request[] = [];
  /** Set only while the index is known to hold the mark's tree. */
  #known: { git: Git; confined: boolean; mark: Mark } | undefined;
  #busy = false;
  #expiry: NodeJS.Timeout | undefined;

  constructor(host: Host, clone: Clone) {
    this.#host = host;
    this.#clone = clone;
    this.#log = new WriteLog(host.home, clone);
  }

  take(request: Request): void {
    clearTimeout(this.#expiry);
    this.#waiting.push(request);
    if (!this.#busy) void this.#drain();
  }

  retire(): void {
    clearTimeout(this.#expiry);
    trackers.delete(this.#clone.path);
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      const problem = await this.#serve(batch).catch((error: unknown) => {
        this.#known = undefined;
        // What keeps a step from starting is reported by the step itself.
        return error instanceof AttemptEnd
          ? undefined
          : `praxis: The files could not be noted, so a change may not take this step's work back: ${messageOf(error)}`;
      });
      for (const request of batch) request.resolve(problem);
    }
    this.#busy = false;
    if (this.#running.size === 0) this.#expiry = setTimeout(() => this.retire(), FRESH_MS).unref();
  }

  async #serve(batch: Request[]): Promise<undefined> {
    for (const { edge, task } of batch) this.#running[edge === 'begin' ? 'add' : 'delete'](task.operationId);
    const { place } = batch[0]!.task;
    const known = this.#known?.confined === place.confined ? this.#known : undefined;
    const git = known?.git ?? (await openBooks(this.#host, place, this.#clone, 'read'));
    const last = known?.mark ?? this.#log.mark();
    const isSame = known && (known.mark.operations.length === 0 || !(await differsFromIndex(git)));
    const tree = isSame ? known.mark.tree : await restageFiles(git, last?.tree ?? this.#clone.base!, []);
    if (last && last.tree !== tree && last.operations.length > 0)
      this.#log.add({ type: 'stretch', before: last.tree, after: tree, operations: last.operations });
    const mark = { tree, operations: [...this.#running] };
    this.#log.setMark(mark);
    this.#known = { git, confined: place.confined, mark };
  }
}
