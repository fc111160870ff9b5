// OpenWorkflow on SQLite. Its client and its idle worker each poll once a second; both waits are left out, in its favour.

import { join } from 'node:path';
import { OpenWorkflow } from 'openworkflow';
import { BackendSqlite } from 'openworkflow/sqlite';
import { countRight, upTo, type Contender } from '../contender.ts';
import { next } from '../steps.ts';

export async function start(folder: string): Promise<Contender> {
  const backend = BackendSqlite.connect(join(folder, 'openworkflow.db'));
  const client = new OpenWorkflow({ backend });
  const chain = client.defineWorkflow<number, number>({ name: 'chain' }, async ({ input, step }) => {
    let value = 0;
    for (const at of upTo(input)) value = await step.run({ name: `s${at}` }, () => next(value));
    return value;
  });
  const wide = client.defineWorkflow<number, number>({ name: 'wide' }, async ({ input, step }) =>
    countRight(await Promise.all(upTo(input).map((at) => step.run({ name: `s${at}` }, () => next(at))))),
  );

  const endings = new Map<string, PromiseWithResolvers<unknown>>();
  const endingOf = (id: string): PromiseWithResolvers<unknown> =>
    endings.get(id) ?? endings.set(id, Promise.withResolvers()).get(id)!;
  const [complete, fail] = [backend.completeWorkflowRun.bind(backend), backend.failWorkflowRun.bind(backend)];
  backend.completeWorkflowRun = (given) =>
    complete(given).finally(() => endingOf(given.workflowRunId).resolve(given.output));
  backend.failWorkflowRun = (given) =>
    fail(given).finally(() => endingOf(given.workflowRunId).reject(given.error));

  async function run(workflow: typeof chain, size: number): Promise<unknown> {
    const { id } = (await workflow.run(size)).workflowRun;
    await client.newWorker().tick();
    return endingOf(id).promise.finally(() => endings.delete(id));
  }

  return {
    chain: (length) => run(chain, length),
    wide: (width) => run(wide, width),
    pids: async () => [process.pid],
    stop: () => backend.stop(),
  };
}
