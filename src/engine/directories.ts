// The attempts that run in each `directory` workspace, whichever work orders they belong to.

import { occupy, usesWorkspace } from '../core/occupancy.ts';
import type { Attempt, Occupancy, Run } from '../core/state.ts';

const isInDirectory = ({ node }: Attempt): boolean => !node.workspace.clone && usesWorkspace(node.step);

export class Directories {
  readonly #occupied = new Map<string, Occupancy>();

  of(run: Run): Occupancy | undefined {
    return this.#occupied.get(run.source.origin.cwd);
  }

  enter(attempt: Attempt): void {
    if (!isInDirectory(attempt)) return;
    const { run } = attempt.node;
    const occupancy = this.of(run) ?? { users: 0, exclusive: false };
    this.#occupied.set(run.source.origin.cwd, occupancy);
    occupy(occupancy, attempt, 1);
  }

  /** Gives what others may have been waiting for, if the folder is now free. */
  leave(attempt: Attempt): Occupancy | undefined {
    if (!isInDirectory(attempt)) return undefined;
    const { run } = attempt.node;
    const occupancy = this.of(run)!;
    occupy(occupancy, attempt, -1);
    if (occupancy.users > 0) return undefined;
    this.#occupied.delete(run.source.origin.cwd);
    return occupancy;
  }
}
