// The runner: the trusted worker that starts shells, agents and git, and stores what they leave.

import type { Task } from '../protocol/executor.ts';
import { homeLayout } from '../protocol/home.ts';
import {
  WORKER_MARKER,
  type FromRunner,
  type RunnerSettings,
  type ToRunner,
} from '../protocol/worker-messages.ts';
import { Attempt, doChores, type Host } from './attempt.ts';
import { linkToCoordinator } from './coordinator-link.ts';
import { homeTag } from './entries.ts';
import { execute } from './execute.ts';
import { messageOf } from './failure.ts';
import { sendSignal } from './process/sweep.ts';
import { runnerMethods } from './runner-methods.ts';
import { releaseService, serviceGroups, stopRevival } from './services.ts';

const settings = JSON.parse(process.argv[2] ?? '') as RunnerSettings;
const host: Host = {
  home: homeLayout(settings.home),
  homeTag: homeTag(settings.home),
  hidden: settings.hidden,
  prices: settings.prices,
  workerId: process.env[WORKER_MARKER] ?? '',
};
const methods = runnerMethods(host);
const attempts = new Map<string, Attempt>();
const unfinished = new Set<Promise<void>>();
const coordinator = linkToCoordinator<ToRunner, FromRunner>(receive, die);

function receive(message: ToRunner): void {
  switch (message.type) {
    case 'ping':
      return coordinator.send({ type: 'pong' });
    case 'start':
      return track(run(message.task));
    case 'extend':
      return attempts.get(message.attemptId)?.extend(message.allowance);
    case 'stop':
      stopRevival(message.attemptId);
      return attempts.get(message.attemptId)?.stop();
    case 'release':
      return track(releaseService(message.record));
    case 'request':
      return track(answer(message));
    case 'close':
      return void close();
  }
}

function track(work: Promise<void>): void {
  unfinished.add(work);
  void work.finally(() => unfinished.delete(work));
}

async function run(task: Task): Promise<void> {
  const attempt = new Attempt(host, task, (message) => coordinator.send(message));
  attempts.set(task.attemptId, attempt);
  const result = await execute(attempt);
  attempts.delete(task.attemptId);
  attempt.report({ type: 'ended', result });
  coordinator.flush();
  // What cannot be removed stays in the run's folder, and goes with it.
  await doChores(attempt.chores);
}

async function answer({ id, method, args }: Extract<ToRunner, { type: 'request' }>): Promise<void> {
  try {
    const value: unknown = await Reflect.apply(methods[method], methods, args);
    coordinator.send({ type: 'reply', id, value });
  } catch (error) {
    coordinator.send({ type: 'reply', id, error: messageOf(error) });
  }
}

function killSteps(): void {
  for (const group of serviceGroups()) sendSignal(-group, 'SIGKILL');
  for (const { group } of attempts.values()) if (group !== undefined) sendSignal(-group, 'SIGKILL');
}

/** With steps still running, the coordinator sweeps their processes and reports them as interrupted. */
async function close(): Promise<void> {
  if (attempts.size === 0) await Promise.allSettled(unfinished);
  die();
}

/** Whatever has left its process group is swept by the coordinator, or else by its reaper. */
function die(): void {
  killSteps();
  process.exit(0);
}
