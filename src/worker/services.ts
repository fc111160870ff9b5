// What a `run` step with `serves` leaves running. It stays in that step's sandbox until the engine releases it.

import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AttemptResult, Service, Task } from '../protocol/executor.ts';
import { Attempt, doChores, LONGEST_TIMER_MS, type Host } from './attempt.ts';
import { AttemptEnd, failed, FREE, stoppedBeforeStart } from './failure.ts';
import type { Exit, ProcessTree } from './process/process-tree.ts';
import { isWithin } from './process/programs.ts';
import { startStepProcess, STOP_GRACE_MS, type StepCommand } from './step-process.ts';
import { AttemptLog } from './store/log.ts';

/**
 * Runs the command, prints a mark with its exit code, and then keeps the sandbox open. After SIGTERM it waits a
 * moment, since the sandbox would end with it before the others had cleared up.
 */
const HOLDER = `mark=$1; shift; trap 'sleep 0.5; exit' TERM; "$@"; printf '%s%03d' "$mark" $?; while :; do sleep 86400 & wait $!; done`;
const CODE_DIGITS = 3;

/** All by the file that records the service. */
const running = new Map<string, ProcessTree>();
const reviving = new Map<string, Promise<void>>();
const ending = new Map<string, Promise<unknown>>();

/** By the attempt that waits for it, how to give up on starting a service again. */
const revivalStops = new Map<string, () => void>();

/** Gives the command's own exit. Unless that is 0, nothing is left running. */
export async function startService(attempt: Attempt, record: string, command: StepCommand): Promise<Exit> {
  await releaseService(record);
  const mark = randomBytes(16).toString('hex');
  const exited = Promise.withResolvers<Exit>();
  const laterLog = new AttemptLog(attempt.task.logFile, attempt.loan.secrets, () => {});
  let isKept = false;
  let held: Buffer | undefined = Buffer.alloc(0);
  const onOutput: StepCommand['onOutput'] = (stream, chunk) => {
    // The last words of a command that failed can be read after the mark.
    if (stream === 'stderr' && !isKept) return command.onOutput(stream, chunk);
    if (!held) return laterLog.write(stream, chunk);
    const bytes = Buffer.concat([held, chunk]);
    const found = bytes.indexOf(mark);
    const before = found >= 0 ? found : Math.max(bytes.length - mark.length, 0);
    command.onOutput(stream, bytes.subarray(0, before));
    held = bytes.subarray(before);
    if (found < 0 || held.length < mark.length + CODE_DIGITS) return;
    const code = Number(held.toString('latin1', mark.length, mark.length + CODE_DIGITS));
    laterLog.write(stream, held.subarray(mark.length + CODE_DIGITS));
    held = undefined;
    exited.resolve({ code, signal: null, stopped: false });
  };
  const argv = ['/bin/sh', '-c', HOLDER, 'praxis', mark, ...command.argv];
  const tree = await startStepProcess(attempt, { ...command, argv, onOutput });
  const gone = tree.ended.finally(() => {
    laterLog.end();
    if (running.get(record) === tree) running.delete(record);
  });
  const exit = await Promise.race([gone, exited.promise]);
  if (exit.code !== 0 || attempt.stopRequested) {
    tree.kill();
    await gone;
    return { ...exit, stopped: attempt.stopRequested };
  }
  running.set(record, tree);
  isKept = true;
  attempt.onStop = undefined;
  const chores = attempt.chores.splice(0);
  const clearUp = (): Promise<unknown> => doChores(chores);
  void gone.then(clearUp, clearUp);
  mkdirSync(dirname(record), { recursive: true });
  writeFileSync(record, JSON.stringify({ ...attempt.task, credentials: {} }), { mode: 0o600, flush: true });
  return exit;
}

export async function releaseService(record: string): Promise<void> {
  const tree = running.get(record);
  if (tree) {
    running.delete(record);
    tree.stop(STOP_GRACE_MS);
    const gone = Promise.allSettled([tree.ended]).then(() => ending.delete(record));
    ending.set(record, gone);
  }
  await ending.get(record);
}

export function stopRevival(attemptId: string): void {
  revivalStops.get(attemptId)?.();
}

export function serviceGroups(): number[] {
  return [...running.values()].flatMap(({ pid }) => pid ?? []);
}

/** Lets the run's released services end, so that their ports are free, and starts those again that the task lacks. */
export async function awaitServices(
  host: Host,
  task: Task,
  run: (attempt: Attempt) => Promise<AttemptResult>,
): Promise<void> {
  for (const [record, gone] of ending) if (isWithin(record, task.place.folder)) await gone;
  for (const service of task.services ?? []) {
    const { record } = service;
    if (!running.has(record) && !reviving.has(record)) {
      reviving.set(
        record,
        revive(host, task, service, run).finally(() => reviving.delete(record)),
      );
    }
    await reviving.get(record);
  }
}

async function revive(
  host: Host,
  served: Task,
  { step, record, repeatable, timeoutMs }: Service,
  run: (attempt: Attempt) => Promise<AttemptResult>,
): Promise<void> {
  const refuse = (why: string): AttemptEnd => {
    const message = `What ${step} left running for this step is gone, ${why}`;
    return new AttemptEnd(message, { ...failed('other', message), usage: FREE });
  };
  if (!repeatable) {
    throw refuse(
      `and running ${step} again could repeat an outside effect. If that is safe, give it \`effect: idempotent\` with "praxis change".`,
    );
  }
  const first = JSON.parse(readFileSync(record, 'utf8')) as Task;
  if (!isWithin(record, first.place.folder))
    throw refuse(
      `and it ran in a home at another path. Have it run again: edit it, and use "praxis change".`,
    );
  const attemptId = `${served.attemptId}-${randomBytes(4).toString('hex')}`;
  const { credentials, logFile } = served;
  const attempt = new Attempt(host, { ...first, attemptId, credentials, logFile }, () => {});
  attempt.log.line(`praxis: What ${step} left running is gone, so ${step} runs again.`);
  const timer = setTimeout(() => attempt.stop(), Math.min(timeoutMs, LONGEST_TIMER_MS));
  let isGivenUp = false;
  revivalStops.set(served.attemptId, () => {
    isGivenUp = true;
    attempt.stop();
  });
  const result = await run(attempt).finally(() => {
    clearTimeout(timer);
    revivalStops.delete(served.attemptId);
  });
  await doChores(attempt.chores);
  if (result.end === 'succeeded') return;
  if (isGivenUp) throw stoppedBeforeStart();
  if (result.end === 'unstarted') throw new AttemptEnd(result.message, result);
  throw refuse(`and ${step} did not succeed when it ran again. This step's log has what it printed.`);
}
