// In the runner: gives a function worker its grants and its sandbox.

import type { Task } from '../../protocol/executor.ts';
import { isGrant } from '../../protocol/worker-credentials.ts';
import type { Equipped, Launch } from '../../protocol/worker-messages.ts';
import type { Host } from '../attempt.ts';
import { workerFolder } from '../../protocol/run-folder.ts';
import { Refusals } from '../sandbox/refusals.ts';

export interface EquippedWorker extends Equipped {
  refusals: Refusals;
  release(): void;
}

export async function equipWorker(
  host: Host,
  task: Task,
  workerId: string,
  plain: Launch,
): Promise<EquippedWorker> {
  const { env, secrets } = task.permissions.secrets.some(isGrant)
    ? await (await import('../git/lent-logins.ts')).lentLogins(task)
    : { env: {}, secrets: [] };
  const launch = { ...plain, env: { ...plain.env, ...env } };
  const refusals = new Refusals();
  if (!task.place.confined) return { launch, secrets, refusals, release: () => {} };

  const { confineStep } = await import('../sandbox/step-sandbox.ts');
  const confined = await confineStep(host, task, launch, workerFolder(task.place.folder, workerId), {
    onRefusal: (message) => refusals.add(message),
  });
  return { ...confined, secrets: [...secrets, ...confined.secrets], refusals };
}
