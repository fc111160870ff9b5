// Commits on a thread with a connection of its own, so that the next batch builds meanwhile.

import { once } from 'node:events';
import { extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Fenced, type Batch } from './store.ts';

const PROGRAM = join(import.meta.dirname, `sqlite-thread-main${extname(import.meta.filename)}`);

export type Reply = { fenced?: true; error?: Error };

export class CommitThread {
  /** False until it has opened the file, and for good if it cannot, or has died. */
  ready = false;
  readonly #worker: Worker;
  readonly #exited: Promise<unknown>;
  #answer: (reply: Reply) => void = () => (this.ready = true);

  constructor(file: string, epoch: number) {
    const execArgv = ['--disable-warning=ExperimentalWarning'];
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    this.#worker = new Worker(PROGRAM, { workerData: { file, epoch }, execArgv, resourceLimits });
    this.#worker.on('message', (reply: Reply) => this.#answer(reply));
    this.#worker.on('error', (error: Error) => {
      this.#answer({ error });
      this.ready = false;
    });
    this.#exited = once(this.#worker, 'exit').catch(() => {});
  }

  /** One at a time. */
  async commit(batch: Batch): Promise<void> {
    const { fenced, error } = await new Promise<Reply>((answer) => {
      this.#answer = answer;
      this.#worker.postMessage(batch);
    });
    if (fenced) throw new Fenced();
    if (error) throw error;
  }

  async close(): Promise<void> {
    this.#worker.postMessage(null);
    await this.#exited;
  }
}
