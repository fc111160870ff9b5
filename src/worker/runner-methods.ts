// What the coordinator can ask of the runner, besides running a step.

import { isGrant } from '../protocol/worker-credentials.ts';
import type { Prepared, RunnerMethods } from '../protocol/worker-messages.ts';
import type { Host } from './attempt.ts';
import { prepare, requireWorkspace } from './execute.ts';
import { resultBeforeStart } from './failure.ts';
import { equipWorker, type EquippedWorker } from './functions/equip-worker.ts';
import { finishCall } from './functions/finish-call.ts';
import { workerFolder } from '../protocol/run-folder.ts';
import { housekeeping } from './store/housekeeping.ts';
import { removeTree } from './store/step-files.ts';

export function runnerMethods(host: Host): RunnerMethods {
  const workers = new Map<string, EquippedWorker>();
  return {
    ...housekeeping(host),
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
    async noteWrites(task, edge) {
      return (await import('./git/writes.ts')).noteWrites(host, task, edge);
    },
    finishCall(task, workerId, outcome, startedAt) {
      const worker = workers.get(workerId);
      if (!worker && task.permissions.secrets.some(isGrant)) {
        throw new Error('The runner was restarted, and no longer knows what to mask in the result.');
      }
      const seen = { secrets: worker?.secrets ?? [], refusals: worker?.refusals.since(startedAt) ?? [] };
      return finishCall(host, task, workerId, outcome, seen);
    },
    async equipWorker(task, workerId, launch) {
      const equipped = await orResult(equipWorker(host, task, workerId, launch));
      if ('result' in equipped) return equipped;
      workers.set(workerId, equipped.value);
      return { value: { launch: equipped.value.launch, secrets: equipped.value.secrets } };
    },
    async releaseWorker(workerId, folder) {
      workers.get(workerId)?.release();
      workers.delete(workerId);
      await removeTree(workerFolder(folder, workerId));
    },
  };
}

function orResult<Value>(work: Promise<Value>): Promise<Prepared<Value>> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({ result: resultBeforeStart(error) }),
  );
}
