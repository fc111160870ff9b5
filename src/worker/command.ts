// `run` steps, and the shell commands of acceptance checks.

import { closeSync, openSync, unlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { AttemptResult, Text } from '../protocol/executor.ts';
import type { JobOf } from '../protocol/worker-messages.ts';
import type { Attempt } from './attempt.ts';
import { failed } from './failure.ts';
import type { Exit } from './process/process-tree.ts';
import { findProgram } from './process/programs.ts';
import { sandboxHint } from './sandbox/hints.ts';
import { startService } from './services.ts';
import {
  collectArtifacts,
  interruption,
  openScratch,
  startStepProcess,
  type StepCommand,
} from './step-process.ts';
import { bytesOf, sizeOf } from './store/content-store.ts';
import { applySchema, OutputCollector } from './store/output.ts';
import { readUsage } from './usage.ts';

/** Linux's limit for one variable, with its name. */
const MAX_VARIABLE_BYTES = 128 * 1024 - 2;
const TAKES_E = new Set(['node', 'bun', 'perl', 'ruby']);
/** Bash reads `~/.bashrc` when it believes that it was started over a network. */
const BASH = ['--norc', '-e'];

const defaultShells = new Map<string | undefined, string[]>();

export async function runCommand(attempt: Attempt, job: JobOf<'run'>): Promise<AttemptResult> {
  const argv = await shellArgv(job.command, job.shell, attempt.task.place.env);
  const env = await loadVariables(attempt, job.env);
  const scratch = openScratch(attempt);
  const stdin = job.stdin ? await openAsFile(attempt, job.stdin, `${scratch}/stdin`) : 'ignore';
  try {
    const result = await runShell(attempt, { argv, env, stdin });
    return await finishCommand(attempt, scratch, result);
  } finally {
    if (stdin !== 'ignore') closeSync(stdin);
  }
}

export async function runShell(
  attempt: Attempt,
  command: Omit<StepCommand, 'onOutput'>,
): Promise<AttemptResult> {
  // Building the sandbox can lend more secrets, so the collector is made after that.
  let collector: OutputCollector | undefined;
  const output = (): OutputCollector =>
    (collector ??= new OutputCollector(attempt.host.home, attempt.loan.secrets));
  try {
    const watched: StepCommand = {
      ...command,
      onOutput: (stream, chunk) => {
        attempt.log.write(stream, chunk);
        if (stream === 'stdout') output().write(chunk);
      },
    };
    const { serves } = attempt.task;
    const exit = serves
      ? await startService(attempt, serves, watched)
      : await (
          await startStepProcess(attempt, watched)
        ).ended;
    return { ...(await output().end('printed')), ...judge(attempt, exit, command) };
  } finally {
    collector?.discard();
  }
}

export async function finishCommand(
  attempt: Attempt,
  scratch: string,
  result: AttemptResult,
): Promise<AttemptResult> {
  // A figure written before an interruption may not be the last.
  const isFinal = result.end === 'succeeded' || result.end === 'failed';
  const usage = isFinal ? await readUsage(scratch, (warning) => attempt.log.line(warning)) : undefined;
  const whole = { ...result, ...(await collectArtifacts(attempt, scratch)), usage };
  return applySchema(attempt.host.home, whole, attempt.task.schema, true);
}

function judge(attempt: Attempt, exit: Exit, { sandbox }: Pick<StepCommand, 'sandbox'>): AttemptResult {
  if (exit.stopped) return { end: 'stopped', midEffect: true };
  if (exit.code === 0) return { end: 'succeeded', exitCode: 0 };
  const interrupted = interruption(exit, 'The command');
  if (interrupted) return interrupted;
  const isExplained = sandbox?.network === true || attempt.refusals.since(0).length > 0;
  const hint = sandboxHint(attempt.task, attempt.log.tail, isExplained);
  return {
    ...failed('exit', `The command exited with code ${exit.code}.${hint}`),
    exitCode: Number(exit.code),
  };
}

/**
 * A failing line fails the script. `pipefail` comes only with `shell: bash`, because under it a reader that
 * stops early, as in `git log | head`, gives exit code 141, which counts as an interruption.
 */
export async function shellArgv(
  command: string,
  shell: string | undefined,
  env: Record<string, string>,
): Promise<string[]> {
  if (shell === undefined) return [...defaultShell(env), '-c', command];
  const [program = '', ...flags] = (await import('shlex')).split(shell);
  const name = basename(program).replace(/\.exe$/i, '');
  if (name === 'cmd')
    throw new Error('cmd cannot be given a script safely. Use `shell: pwsh` or the default shell.');
  if (flags.length === 0 && name === 'bash') flags.push(...BASH, '-o', 'pipefail');
  if (flags.length === 0 && name === 'sh') flags.push('-e');
  return [program, ...flags, TAKES_E.has(name) ? '-e' : '-c', command];
}

function defaultShell(env: Record<string, string>): string[] {
  let shell = defaultShells.get(env.PATH);
  if (!shell) {
    const bash = process.platform === 'win32' ? 'bash' : findProgram('bash', env);
    defaultShells.set(env.PATH, (shell = bash ? [bash, ...BASH] : ['/bin/sh', '-e']));
  }
  return shell;
}

async function loadVariables(
  attempt: Attempt,
  variables: Record<string, Text>,
): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const [name, pieces] of Object.entries(variables)) {
    const refuse = (problem: string): Error =>
      new Error(
        `The value of env.${name} ${problem}. Pass it by \`stdin\`, or pass the path in \`outputFile\`.`,
      );
    const size = sizeOf(pieces);
    if (name.length + size > MAX_VARIABLE_BYTES) throw refuse(`is too large for a variable (${size} bytes)`);
    const value = (await buffer(bytesOf(attempt.host.home, pieces))).toString();
    if (value.includes('\0')) throw refuse('holds a NUL character, which a variable cannot');
    env[name] = value;
  }
  return env;
}

/** Unlike a socket, a file can be opened again as `/dev/stdin`, and a process that ignores it blocks nobody. */
async function openAsFile(attempt: Attempt, content: Text, path: string): Promise<number> {
  await writeFile(path, bytesOf(attempt.host.home, content));
  const descriptor = openSync(path, 'r');
  unlinkSync(path);
  return descriptor;
}
