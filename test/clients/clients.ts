// Each client as a process that makes the calls it is sent, so that one test serves all three.

import { execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished, type TestContext } from 'vitest';
import { ROOT } from '../support/docs.ts';
import { needs } from '../support/needs.ts';
import { linesOf } from './lines.ts';

export const CLIENTS = join(ROOT, 'clients');
export const PYTHON = join(CLIENTS, '.venv/bin/python');
export const LANGUAGES = ['TypeScript', 'Python', 'Rust'] as const;
export type Language = (typeof LANGUAGES)[number];

/** The first test of a language may have to install or compile it. */
export const WITH_BUILD = { timeout: 900_000 };

export const exec = promisify(execFile);
export const rustExample = (name: string): string => join(CLIENTS, 'rust/target/debug/examples', name);

const PROGRAMS = {
  TypeScript: [process.execPath, join(import.meta.dirname, 'driver.ts')],
  Python: [PYTHON, join(CLIENTS, 'python/tests/driver.py')],
  Rust: [rustExample('driver')],
};
const builds: Partial<Record<Language, Promise<unknown>>> = {};

export async function build(context: TestContext, language: Language): Promise<void> {
  if (language === 'TypeScript') return;
  if (!builds[language]) needs(context, language === 'Python' ? 'python' : 'cargo');
  await (builds[language] ??=
    language === 'Python'
      ? exec('python3', [join(CLIENTS, 'make_venv.py')])
      : exec('nice', 'cargo build --locked --examples --target-dir target'.split(' '), {
          cwd: join(CLIENTS, 'rust'),
        }));
}

export type Call = { call: string } & Record<string, unknown>;

export class Client {
  readonly #child;
  readonly #lines;
  #stderr = '';

  constructor(language: Language, env: Record<string, string> = {}) {
    const [program, ...args] = PROGRAMS[language];
    this.#child = spawn(program!, args, { env: { PATH: process.env.PATH, ...env } });
    this.#child.stderr.on('data', (text) => (this.#stderr += text));
    this.#lines = linesOf(this.#child.stdout);
    onTestFinished(() => void this.#child.kill());
  }

  /** Gives `{ok}` or `{error}`. */
  async outcome(call: Call) {
    this.#child.stdin.write(`${JSON.stringify(call)}\n`);
    const { value, done } = await this.#lines.next();
    if (done) throw new Error(`The client ended at ${JSON.stringify(call)}:\n${this.#stderr}`);
    return JSON.parse(value);
  }

  async ok(call: string, options: object = {}) {
    const { ok, error } = await this.outcome({ call, ...options });
    if (error) throw new Error(`${call} was refused: ${error.code}: ${error.message}`);
    return ok;
  }

  /** The code of the refusal, if there was one. */
  async refusal(call: string, options: object = {}) {
    return (await this.outcome({ call, ...options })).error?.code;
  }
}
