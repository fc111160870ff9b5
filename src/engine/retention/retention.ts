// `gc` as callers see it: one pass at a time, which ends when its caller leaves.

import type { Directory } from '../../access/directory.ts';
import { rootIdOf } from '../../core/names.ts';
import type { CommandResult } from '../../protocol/commands.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { Principal } from '../../protocol/identity.ts';
import type { GcProgress, Reclaimed } from '../../protocol/retention.ts';
import type { Status } from '../../protocol/views.ts';
import { formatDuration } from '../../workflow/units.ts';
import type { Coordinator } from '../coordinator.ts';
import type { Archives } from './archives.ts';
import { Collection } from './collection.ts';

const LOOK_AGAIN_MS = 200;

export class Retention {
  readonly #coordinator: Coordinator;
  readonly #archives: Archives;
  readonly #directory: Directory;
  #current: Collection | undefined;

  constructor(coordinator: Coordinator, archives: Archives, directory: Directory) {
    this.#coordinator = coordinator;
    this.#archives = archives;
    this.#directory = directory;
  }

  get progress(): GcProgress | undefined {
    return this.#current?.progress;
  }

  preview({ name }: Principal, olderThanMs: number, signal: AbortSignal): Promise<Reclaimed> {
    return this.#pass(name, olderThanMs, true, signal);
  }

  async collect({ name }: Principal, olderThanMs: number, signal?: AbortSignal): Promise<CommandResult> {
    const reclaimed = await this.#pass(name, olderThanMs, false, signal);
    return { message: `Reclaimed what is older than ${formatDuration(olderThanMs)}.`, reclaimed };
  }

  marked(status: Status): Status {
    const archivedAt = this.#archives.archivedAt(rootIdOf(status.workOrderId));
    return archivedAt === undefined ? status : { ...status, archivedAt };
  }

  /** So that what is gone does not pass for something that never was. */
  async requireLogs(workOrderId: string): Promise<void> {
    const row = await this.#coordinator.row(workOrderId);
    if (row.open || !(await this.#archives.marker(row.root))) return;
    throw new PraxisError(
      'NOT_FOUND',
      `${workOrderId} is archived, and its logs are gone. "praxis history ${workOrderId} --json" has the end of each.`,
    );
  }

  async #pass(by: string, olderThanMs: number, dryRun: boolean, signal?: AbortSignal): Promise<Reclaimed> {
    if (this.#current)
      throw new PraxisError('WRONG_STATE', 'Another gc is under way. Try again when it has ended.');
    const checkpoint = (): void => {
      if (this.#coordinator.stopped || signal?.aborted)
        throw new PraxisError(
          'UNAVAILABLE',
          'The gc was stopped, which does no harm. Run it again to go on.',
        );
    };
    this.#current = new Collection(this.#coordinator, this.#archives, {
      olderThanMs,
      dryRun,
      by,
      checkpoint,
    });
    try {
      using _ = dryRun ? undefined : await this.#lock(checkpoint);
      // Recorded first, so that a pass which is killed has left its trace.
      if (!dryRun) {
        const text = `Began to reclaim what is older than ${formatDuration(olderThanMs)}.`;
        this.#directory.audit({ by, action: 'gc', text });
      }
      const reclaimed = await this.#current.run();
      checkpoint();
      return reclaimed;
    } catch (error) {
      // A coordinator that stops closes the store under it.
      checkpoint();
      throw error;
    } finally {
      this.#current = undefined;
    }
  }

  async #lock(checkpoint: () => void): Promise<Disposable> {
    const { archives, clock } = this.#coordinator.ports;
    for (;;) {
      checkpoint();
      const lock = archives.lock();
      if (lock) return lock;
      await new Promise<void>((resume) => clock.after(LOOK_AGAIN_MS, resume));
    }
  }
}
