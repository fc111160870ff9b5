import { WorkerPool } from '../engine/pool/pool.ts';
import type { Executor, Prices } from '../protocol/executor.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { homeTag, workerArguments } from '../worker/entries.ts';
import { sweep } from '../worker/process/sweep.ts';
import { AttemptLog } from '../worker/store/log.ts';

export interface ExecutorOptions {
  /** Folders that confined steps must not see besides the home, such as that of the coordinator's socket. */
  hidden?: string[];
  prices?: Prices;
}

export function createExecutor(
  home: HomeLayout,
  { hidden = [], prices = {} }: ExecutorOptions = {},
): Executor {
  return new WorkerPool(
    {
      ...workerArguments,
      homeTag: homeTag(home.root),
      sweep,
      openLog: (file, secrets, onActivity) => new AttemptLog(file, secrets, onActivity),
    },
    { home: home.root, hidden, prices },
  );
}
