// A function worker: runs the `call` steps of one workspace, many at once.

import {
  WORKER_MARKER,
  type CallRequest,
  type FromFunctionWorker,
  type ToFunctionWorker,
} from '../protocol/worker-messages.ts';
import { linkToCoordinator } from './coordinator-link.ts';
import { attributeProcesses, attributeOutput, currentCall } from './functions/attribution.ts';
import { PinnedModules } from './functions/pinned-modules.ts';
import { RunningCall, type WorkerState } from './functions/running-call.ts';

const calls = new Map<string, RunningCall>();
const coordinator = linkToCoordinator<ToFunctionWorker, FromFunctionWorker>(receive, () =>
  process.kill(process.pid, 'SIGKILL'),
);
const worker: WorkerState = {
  id: process.env[WORKER_MARKER] ?? '',
  secrets: {},
  send(message) {
    coordinator.send(message);
    // The function may go on to block the event loop, and its last line says where.
    if (message.type === 'log') coordinator.flush();
  },
};
let modules: PinnedModules;

attributeOutput(process.stdout);
attributeOutput(process.stderr);
attributeProcesses();

function receive(message: ToFunctionWorker): void {
  switch (message.type) {
    case 'ping':
      return coordinator.send({ type: 'pong' });
    case 'setup':
      worker.secrets = Object.freeze(message.secrets);
      modules = new PinnedModules(message.moduleFolder, message.modules);
      return;
    case 'call':
      return start(message);
    case 'abort':
      return abort(message.attemptId);
  }
}

function start(request: CallRequest): void {
  const call = new RunningCall(request, worker);
  calls.set(request.attemptId, call);
  void currentCall.run(call, invoke, call);
}

function abort(attemptId: string): void {
  const call = calls.get(attemptId);
  if (call) currentCall.run(call, () => call.controller.abort());
}

async function invoke(call: RunningCall): Promise<void> {
  const { module, export: name, input, attemptId } = call.request;
  try {
    const step = modules.loaded(module, name) ?? (await modules.load(module, name));
    const result = step(input, call.context);
    // A result that is ready is taken at once, before a neighbour in the batch can end the process.
    call.succeed(isThenable(result) ? await result : result);
  } catch (error) {
    call.fail(error);
  } finally {
    calls.delete(attemptId);
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
