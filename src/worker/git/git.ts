// Runs the engine's own git commands.

import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { WORKER_MARKER, type Launch } from '../../protocol/worker-messages.ts';
import { findProgram } from '../process/programs.ts';

/** A step can leave a FIFO where git expects a file, and git would wait on it for ever. */
const TIMEOUT_MS = 15 * 60_000;
const MAX_ERROR_CHARACTERS = 2000;

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.useReplaceRefs=false',
  'core.quotePath=false',
  'core.longpaths=true',
  'core.fsync=committed,reference',
  'core.filesRefLockTimeout=5000',
  'core.packedRefsTimeout=5000',
  'gc.auto=0',
  'safe.bareRepository=explicit',
].flatMap((setting) => ['-c', setting]);

/** No command here needs a remote, but a missing object would make a partial clone reach for one. */
const FIXED_VARIABLES = { LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** Shuts out the user's and the system's settings, and with them every filter and diff driver. */
export const ISOLATED = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };

export interface GitOptions {
  input?: string | Buffer;
  inputFile?: string;
  outputFile?: string;
  /** Git is ended once its output is longer than this. */
  maxBytes?: number;
}

export class Git {
  readonly #launch: Launch;
  readonly #wrap: (launch: Launch) => Launch;

  private constructor(launch: Launch, wrap: (launch: Launch) => Launch) {
    this.#launch = launch;
    this.#wrap = wrap;
  }

  /** Git as the starter has it. A `git` within `untrusted` is passed over. */
  static in(cwd: string, starterEnv: Record<string, string>, untrusted: string[] = []): Git {
    const file = findProgram('git', starterEnv, untrusted);
    if (file === undefined) throw new Error('This step needs git, which is not in the PATH.');
    const env = { ...starterEnv, ...FIXED_VARIABLES, [WORKER_MARKER]: process.env[WORKER_MARKER] ?? '' };
    return new Git({ file, args: SETTINGS, env, cwd }, (launch) => launch);
  }

  at(cwd: string, env: Record<string, string> = {}, wrap = this.#wrap): Git {
    return new Git({ ...this.#launch, cwd, env: { ...this.#launch.env, ...env } }, wrap);
  }

  /** The output, less its last newline. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** Undefined when git fails, for questions to which that is the answer "no". */
  ask(args: string[]): Promise<string | undefined> {
    return this.text(args).catch(() => undefined);
  }

  bytes(
    args: string[],
    { input, inputFile, outputFile, maxBytes = Infinity }: GitOptions = {},
  ): Promise<Buffer> {
    const launch = this.#wrap({ ...this.#launch, args: [...this.#launch.args, ...args] });
    const stdin = inputFile === undefined ? 'pipe' : openSync(inputFile, 'r');
    const stdout = outputFile === undefined ? 'pipe' : openSync(outputFile, 'w');
    const child = spawn(launch.file, launch.args, {
      cwd: launch.cwd,
      env: launch.env,
      stdio: [stdin, stdout, 'pipe'],
      windowsHide: true,
    });
    for (const file of [stdin, stdout]) if (typeof file === 'number') closeSync(file);
    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const chunks: Buffer[] = [];
    let size = 0;
    let complaint = '';
    child.stdin?.on('error', () => {}).end(input);
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-MAX_ERROR_CHARACTERS);
    });
    child.stdout?.on('data', (chunk: Buffer) => {
      if (size <= maxBytes) chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) child.kill('SIGKILL');
    });
    return new Promise<Buffer>((resolve, reject) => {
      child.once('error', reject).once('close', (code, signal) => {
        if (code === 0 || size > maxBytes) resolve(Buffer.concat(chunks));
        else reject(new Error(`git ${args[0]} failed: ${complaint.trim() || signal || `exit code ${code}`}`));
      });
    }).finally(() => clearTimeout(timer));
  }
}
