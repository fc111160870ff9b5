// What the coordinator can ask of the runner, besides running a step.

import type { Prepared, RunnerMethods } from '../protocol/worker-messages.ts';
import type { Host } from './attempt.ts';
import { prepare, requireWorkspace } from './execute.ts';
import { resultOf } from './failure.ts';
import { finishCall } from './functions/finish-call.ts';
import { workerFolder } from './run-folder.ts';
import { removeTree } from './store/step-files.ts';

export function runnerMethods(host: Host): RunnerMethods {
  const sandboxReleases = new Map<string, () => void>();
  return {
    async inspect(place) {
      requireWorkspace(place);
      return (await import('./git/inspect.ts')).inspect(host, place);
    },
    async findRepository(folder, env) {
      return (await import('./git/repository.ts')).findRepository(folder, env);
    },
    async probe(request) {
      return (await import('./probe.ts')).probe(request);
    },
    prepareCall: (task) => orResult(prepare(host, task)),
    finishCall: (task, workerId, outcome) => finishCall(host, task, workerId, outcome),
    async confineWorker(task, workerId, launch) {
      const { confineStep } = await import('./sandbox/step-sandbox.ts');
      const confined = await orResult(
        confineStep(host, task, launch, workerFolder(task.place.folder, workerId)),
      );
      if ('result' in confined) return confined;
      sandboxReleases.set(workerId, confined.value.release);
      return { value: confined.value.launch };
    },
    async releaseWorker(workerId, folder) {
      sandboxReleases.get(workerId)?.();
      sandboxReleases.delete(workerId);
      await removeTree(workerFolder(folder, workerId));
    },
  };
}

function orResult<Value>(work: Promise<Value>): Promise<Prepared<Value>> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({ result: resultOf(error) }),
  );
}
