// Whether the coordinator can take work. An idle one commits nothing, so asking tries a commit.

import type { CommitLoop } from '../commit-loop.ts';
import type { Clock } from '../ports.ts';

/** A store that hangs reports no failure. */
const PATIENCE_MS = 3000;
const NO_NOTICE = '';

export type Standing = 'ready' | 'stopping' | 'the store takes no commits';

export class Readiness {
  stopping = false;
  readonly #commits: CommitLoop;
  readonly #clock: Clock;
  /** Shared by all who ask until its commit has landed, so that asking piles nothing up. */
  #trial: Promise<boolean> | undefined;

  constructor(commits: CommitLoop, clock: Clock) {
    this.#commits = commits;
    this.#clock = clock;
  }

  async standing(): Promise<Standing> {
    if (this.stopping) return 'stopping';
    return (await this.takesCommits()) ? 'ready' : 'the store takes no commits';
  }

  takesCommits(): Promise<boolean> {
    return (this.#trial ??= this.#try());
  }

  #try(): Promise<boolean> {
    // This takes the write lock and checks the epoch, and changes no row.
    this.#commits.batch.delivered.push(NO_NOTICE);
    return new Promise((settle) => {
      const refuse = (): void => settle(false);
      const cancel = this.#clock.after(PATIENCE_MS, refuse);
      this.#commits.confirmed().catch(refuse);
      this.#commits.afterCommit(() => {
        this.#trial = undefined;
        cancel();
        settle(true);
      });
    });
  }
}
