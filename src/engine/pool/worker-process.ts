// One worker process: its pipes, its heartbeat, and the end of all that it started.

import { spawn, type ChildProcess } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import {
  BatchWriter,
  readBatches,
  WORKER_INPUT_FD,
  WORKER_OUTPUT_FD,
} from '../../protocol/worker-channel.ts';
import {
  WORKER_MARKER,
  type Heartbeat,
  type Launch,
  type SweepTarget,
} from '../../protocol/worker-messages.ts';
import type { WorkerKit } from './kit.ts';

const LAST_WORDS_CHARACTERS = 2000;

export interface WorkerOptions {
  id: string;
  launch: Launch;
  kit: WorkerKit;
  maxMessageCharacters: number;
  /** May throw, which ends the worker. */
  onMessage(message: unknown): void;
  onOutput?(stream: string, chunk: Buffer): void;
  /** Process groups to end along with the worker. */
  groups?(): number[];
  /** The worker takes no more messages. */
  onExit(): void;
  /** Its processes are gone too. */
  onGone(reason: string): void;
}

export class WorkerProcess<Message> {
  /** Heartbeats since the worker last spoke. They are counted, not timed, so a frozen coordinator misses none. */
  silentBeats = 0;
  /** The end of what the process itself printed. */
  lastWords = '';
  readonly gone: Promise<void>;
  readonly #options: WorkerOptions;
  readonly #child: ChildProcess;
  readonly #writer: BatchWriter<Message | Heartbeat>;
  #reason: string | undefined;
  #exited = false;

  constructor(options: WorkerOptions) {
    const { launch, id } = options;
    this.#options = options;
    this.#child = spawn(launch.file, launch.args, {
      cwd: launch.cwd,
      env: { ...launch.env, [WORKER_MARKER]: id },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
      // Windows ends a child that is not detached with its parent, but the runner must get to end its steps.
      detached: process.platform !== 'win32' || options.groups !== undefined,
      windowsHide: true,
    });
    const input = this.#child.stdio[WORKER_INPUT_FD] as Writable;
    // A broken pipe is followed by the exit, which is what gets reported.
    for (const stream of this.#child.stdio) stream?.on('error', () => {});
    this.#writer = new BatchWriter((line) => input.write(line));
    this.#listen();
    this.gone = this.#supervise();
  }

  send(message: Message): void {
    this.#writer.send(message);
  }

  beat(): void {
    if (this.silentBeats++ === 0) this.#writer.send({ type: 'ping' });
  }

  kill(reason: string): void {
    this.#reason ??= reason;
    if (!this.#exited) this.#child.kill('SIGKILL');
  }

  #listen(): void {
    readBatches(this.#child.stdio[WORKER_OUTPUT_FD] as Readable, {
      maxCharacters: this.#options.maxMessageCharacters,
      onMessage: (message) => {
        this.silentBeats = 0;
        if ((message as { type?: unknown }).type !== 'pong') this.#options.onMessage(message);
      },
      onError: (error) => this.kill(`sent a bad message (${String(error)})`),
    });
    for (const name of ['stdout', 'stderr'] as const) {
      this.#child[name]?.on('data', (chunk: Buffer) => {
        this.lastWords = (this.lastWords + chunk.toString()).slice(-LAST_WORDS_CHARACTERS);
        this.#options.onOutput?.(name, chunk);
      });
    }
  }

  async #supervise(): Promise<void> {
    const { id, kit } = this.#options;
    const own = this.#child.pid === undefined ? [] : [this.#child.pid];
    const from = Date.now();
    const dismissReaper =
      process.platform === 'win32' ? undefined : startReaper(kit, { worker: id, groups: own });
    const ending = await new Promise<string>((resolve) => {
      this.#child.once('error', (error) => resolve(`could not start (${error.message})`));
      this.#child.once('exit', (code, signal) =>
        resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`),
      );
    });
    this.#exited = true;
    this.#options.onExit();
    // Results that the worker sent before it died are still in the pipe, and they count.
    await drained(this.#child.stdio[WORKER_OUTPUT_FD] as Readable);
    const groups = [...own, ...(this.#options.groups?.() ?? [])];
    await kit.sweep({ worker: id, groups, lived: { from, to: Date.now() } });
    dismissReaper?.();
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#options.onGone(this.#reason ?? ending);
  }
}

function drained(stream: Readable): Promise<void> {
  if (stream.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve), 200);
    stream.once('close', () => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/**
 * A worker that is stuck in a loop, or killed together with the coordinator, cannot clear up after itself.
 * So a shell waits on a pipe from here, and becomes the reaper if that pipe closes without a word.
 */
function startReaper(kit: WorkerKit, target: SweepTarget): () => void {
  const command = [process.execPath, ...kit.reaper, JSON.stringify(target)];
  const shell = spawn('/bin/sh', ['-c', 'read dismissed || exec "$@"', 'praxis-reaper', ...command], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  shell.on('error', () => {});
  shell.stdin.on('error', () => {});
  return () => shell.stdin.end('\n');
}
