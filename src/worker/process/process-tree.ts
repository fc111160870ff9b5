// A process and all that it starts, as one thing that can be signalled and that ends as a whole.

import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Launch, SweepTarget } from '../../protocol/worker-messages.ts';
import { openPipe } from './pipes.ts';
import { liveProcess } from './process-table.ts';
import { sendSignal, sweep } from './sweep.ts';
import { startable } from './windows-launch.ts';
import { trackTree } from './windows-trees.ts';

/** How long the children of a process that has exited may go on writing to its output. */
const LINGER_MS = 200;
const ABANDON_OUTPUT_MS = 1000;
const SANDBOX_INFO_FD = 3;
const MAX_SANDBOX_POLLS = 2000;

export interface TreeOptions {
  launch: Launch;
  /** The launch is that of a sandbox, which on Linux is bubblewrap. */
  confined: boolean;
  stdin: number | 'pipe' | 'ignore';
  /** Finds the processes that have left the group. */
  markers: SweepTarget;
  onOutput(stream: 'stdout' | 'stderr', chunk: Buffer): void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** It was still running when it was asked to stop. */
  stopped: boolean;
}

export class ProcessTree {
  /** Settles when the processes are gone and their output has been read. */
  readonly ended: Promise<Exit>;
  readonly #options: TreeOptions;
  readonly #child: ChildProcess;
  readonly #readers: Readable[];
  readonly #hasNamespace: boolean;
  /** In a namespace this is the group of its first process; bubblewrap itself must not be signalled. */
  #group: number | undefined;
  readonly #earlySignals: NodeJS.Signals[] = [];
  #stopped = false;
  #exited = false;
  #killTimer: NodeJS.Timeout | undefined;
  #outputError: unknown;

  constructor(options: TreeOptions) {
    const { confined } = options;
    const launch = startable(options.launch);
    const pipes = [openPipe(!confined), openPipe(!confined)];
    const stdio: StdioOptions = [options.stdin, ...pipes.map((pipe) => pipe?.writeEnd ?? 'pipe')];
    this.#hasNamespace = confined && process.platform === 'linux';
    if (this.#hasNamespace) stdio[SANDBOX_INFO_FD] = 'pipe';
    const args = this.#hasNamespace ? ['--info-fd', String(SANDBOX_INFO_FD), ...launch.args] : launch.args;
    this.#options = options;
    try {
      // On Windows only a child that is not detached ends with its parent.
      const apart = { detached: process.platform !== 'win32', windowsHide: true };
      this.#child = spawn(launch.file, args, { cwd: launch.cwd, env: launch.env, stdio, ...apart });
    } finally {
      for (const pipe of pipes) if (pipe) closeSync(pipe.writeEnd);
    }
    if (process.platform === 'win32') trackTree(this.#child);
    this.#child.stdin?.on('error', () => {});
    this.#readers = (['stdout', 'stderr'] as const).map((name, index) =>
      this.#read(name, pipes[index]?.reader ?? (this.#child[name] as Readable)),
    );
    this.ended = this.#supervise();
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get stdin(): Writable | null {
    return this.#child.stdin;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.#exited) return;
    if (this.#group === undefined) this.#earlySignals.push(signal);
    else sendSignal(-this.#group, signal);
  }

  /** Asks the processes to end with `request`, and kills them after the grace. */
  stop(graceMs: number, request: () => void = () => this.signal('SIGTERM')): void {
    if (this.#stopped || this.#hasFinished()) return;
    this.#stopped = true;
    request();
    this.#killTimer = setTimeout(() => this.kill(), graceMs);
  }

  kill(): void {
    if (this.#exited) return;
    this.signal('SIGKILL');
    this.#child.kill('SIGKILL');
  }

  #hasFinished(): boolean {
    if (this.#exited || this.pid === undefined) return true;
    return process.platform === 'linux' && liveProcess(this.pid) === undefined;
  }

  #read(name: 'stdout' | 'stderr', reader: Readable): Readable {
    const fail = (error: unknown): void => {
      this.#outputError ??= error;
      this.kill();
    };
    return reader.on('error', fail).on('data', (chunk: Buffer) => {
      try {
        if (this.#outputError === undefined) this.#options.onOutput(name, chunk);
      } catch (error) {
        fail(error);
      }
    });
  }

  async #supervise(): Promise<Exit> {
    const outputClosed = Promise.all(
      this.#readers.map((reader) => new Promise((resolve) => reader.once('close', resolve))),
    );
    const from = Date.now();
    const groupKnown = this.#learnGroup();
    const [code, signal] = await new Promise<[number | null, NodeJS.Signals | null]>((resolve, reject) => {
      this.#child.once('error', reject).once('exit', (...exit) => resolve(exit));
    });
    this.#exited = true;
    const lived = { from, to: Date.now() };
    clearTimeout(this.#killTimer);
    await groupKnown;
    await this.#endSurvivors(!this.#stopped && code !== null && code <= 128, outputClosed, lived);
    if (!(await settlesWithin(outputClosed, ABANDON_OUTPUT_MS))) {
      for (const reader of this.#readers) reader.destroy();
    }
    if (this.#outputError !== undefined) throw this.#outputError;
    return { code, signal, stopped: this.#stopped };
  }

  async #learnGroup(): Promise<void> {
    if (!this.#hasNamespace) {
      this.#group = this.pid;
      return;
    }
    const info = await json(this.#child.stdio[SANDBOX_INFO_FD] as Readable).catch(() => ({}));
    this.#group = (info as { 'child-pid'?: number })['child-pid'];
    for (const signal of this.#earlySignals.splice(0)) this.signal(signal);
  }

  async #endSurvivors(
    exitedNormally: boolean,
    outputClosed: Promise<unknown>,
    lived: SweepTarget['lived'],
  ): Promise<void> {
    const group = this.#group;
    if (group === undefined) return;
    if (this.#hasNamespace) return endNamespace(group);
    // The usual exit leaves nothing behind, and must not pay for a scan of every process, unless it is confined.
    const quiet = exitedNormally && (await settlesWithin(outputClosed, LINGER_MS));
    if (quiet && !this.#options.confined && !sendSignal(-group, 'SIGKILL')) return;
    await sweep({ ...this.#options.markers, groups: [group], lived });
  }
}

/** The first process of a pid namespace ends only after all the others. */
async function endNamespace(first: number): Promise<void> {
  for (let poll = 0; poll < MAX_SANDBOX_POLLS && liveProcess(first); poll++) {
    sendSignal(first, 'SIGKILL');
    await sleep(1);
  }
}

function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    void work.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
