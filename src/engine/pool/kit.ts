import type { SweepTarget } from '../../protocol/worker-messages.ts';

export interface CallLog {
  /** `stream` keeps apart the sources whose chunks may each end in half a secret. */
  write(stream: string, chunk: Buffer): void;
  /** Closes the log and gives its end. */
  end(): string;
}

/** What the pool needs from the worker package, which the engine may not import. */
export interface WorkerKit {
  /** The arguments that make Node run each kind of worker. */
  runner: string[];
  functions: string[];
  /** Takes a `SweepTarget`, as JSON, for one more argument. */
  reaper: string[];
  /** Starts the id of every worker of this home. */
  homeTag: string;
  sweep(target: SweepTarget): Promise<void>;
  openLog(file: string, secrets: string[], onActivity: (text: string) => void): CallLog;
}
