// Runs the real `praxis` command as a subprocess.

import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { writeFiles } from './files.ts';
import { configure, testDatabase } from './stores.ts';

export const BIN = fileURLToPath(new URL('../../dist/cli/bin.js', import.meta.url));

export interface CliOptions {
  home: string;
  cwd?: string;
  stdin?: string;
  /** Added to an environment that has only `PATH`, `HOME` and `PRAXIS_HOME`. */
  env?: Record<string, string>;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface StartedCli {
  child: ChildProcessWithoutNullStreams;
  /** Resolves once the pattern has appeared on stdout, after whatever the previous call matched. */
  sees(pattern: RegExp): Promise<RegExpExecArray>;
  ended: Promise<CliResult>;
}

export function praxis(args: string[], options: CliOptions): Promise<CliResult> {
  const started = startProgram(process.execPath, [BIN, ...args], options);
  started.child.stdin.end(options.stdin);
  return started.ended;
}

/** Leaves stdin open, for tests that act while the program runs. */
export function startProgram(program: string, args: string[], options: CliOptions): StartedCli {
  const { PATH, HOME } = process.env;
  const env = { PATH, HOME, PRAXIS_HOME: options.home, ...options.env };
  const child = spawn(program, args, { cwd: options.cwd, env });
  const result: CliResult = { code: null, stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (result.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (result.stderr += text));
  // A command that refuses early never reads its input.
  child.stdin.on('error', () => {});
  const ended = new Promise<CliResult>((resolve, reject) => {
    child.once('error', reject).once('close', (code) => resolve({ ...result, code }));
  });

  let seen = 0;
  const sees = (pattern: RegExp): Promise<RegExpExecArray> =>
    new Promise((resolve, reject) => {
      const look = (): void => {
        const match = pattern.exec(result.stdout.slice(seen));
        if (!match) return void child.stdout.once('data', look);
        seen += match.index + match[0].length;
        resolve(match);
      };
      look();
      const missed = (): void => reject(new Error(`No ${pattern} in:\n${result.stdout}${result.stderr}`));
      ended.then(missed, reject);
    });
  return { child, sees, ended };
}

export interface Project {
  /** On SQLite, it does not exist until a command creates it. */
  home: string;
  cwd: string;
  praxis(args: string[], options?: Partial<CliOptions>): Promise<CliResult>;
}

/** A folder with these files, and a home of its own. Both go, with the coordinator, when the test ends. */
export function project(files: Record<string, string> = {}, database = testDatabase()): Project {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-cli-')));
  const place = { home: join(root, 'home'), cwd: join(root, 'project') };
  mkdirSync(place.cwd);
  configure(place.home, '', database);
  writeFiles(place.cwd, files);
  onTestFinished(async () => {
    await praxis(['stop', '--force'], place);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  return { ...place, praxis: (args, options) => praxis(args, { ...place, ...options }) };
}

/** Its home does not exist yet, whichever store the tests run on. */
export const homelessProject = (files?: Record<string, string>): Project => project(files, '');
