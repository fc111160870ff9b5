// In the runner: turns what a function worker reported, and the files it left, into a result.

import { relative } from 'node:path';
import type { AttemptResult, Task } from '../../protocol/executor.ts';
import { loanFor } from '../../protocol/worker-credentials.ts';
import type { CallOutcome } from '../../protocol/worker-messages.ts';
import type { Host } from '../attempt.ts';
import { redactMessages } from '../execute.ts';
import { failed, resultOf } from '../failure.ts';
import { sweep } from '../process/sweep.ts';
import { callFolder, scratchFiles, workerFolder } from '../../protocol/run-folder.ts';
import { sandboxHint } from '../sandbox/hints.ts';
import { withRefusals } from '../sandbox/refusals.ts';
import { applySchema, OutputCollector, outputOfValue, type Output } from '../store/output.ts';
import { scrubFiles } from '../store/scrub.ts';
import { readStepFile, removeTree, storeArtifacts } from '../store/step-files.ts';
import { parseUsage } from '../usage.ts';

export async function finishCall(
  host: Host,
  task: Task,
  workerId: string,
  outcome: CallOutcome,
  seen: { secrets: string[]; refusals: string[] },
): Promise<AttemptResult> {
  const { folder, confined } = task.place;
  const secrets = [...loanFor(task).secrets, ...seen.secrets];
  const root = workerFolder(folder, workerId);
  const scratch = callFolder(folder, workerId, task.attemptId);
  const files = scratchFiles(relative(root, scratch));

  async function readOutput(): Promise<Output> {
    if (!outcome.spilled) return outputOfValue(host.home, outcome.output ?? null, secrets);
    const collector = new OutputCollector(host.home, secrets);
    try {
      for await (const chunk of readStepFile(root, files.output)) collector.write(chunk);
      return await collector.end(outcome.spilled);
    } finally {
      collector.discard();
    }
  }

  async function judge(): Promise<AttemptResult> {
    if (outcome.end === 'aborted') {
      await sweep({ attempts: [task.attemptId], home: host.homeTag });
      return { end: 'stopped', midEffect: true };
    }
    const usage = outcome.cost === undefined ? undefined : parseUsage({ cost: outcome.cost });
    const artifacts = outcome.hasFiles ? await storeArtifacts(host.home, root, files.artifacts, secrets) : [];
    const evidence = { usage, ...(artifacts.length > 0 && { artifacts }) };
    if (outcome.end === 'threw') {
      const message = outcome.message ?? 'The function threw.';
      return {
        ...evidence,
        ...failed('exception', message + (seen.refusals.length > 0 ? '' : sandboxHint(task, message))),
      };
    }
    return applySchema(
      host.home,
      { end: 'succeeded', ...evidence, ...(await readOutput()) },
      task.schema,
      false,
    );
  }

  const result = await judge().catch(resultOf);
  // A confined worker could swap a folder for a link during the removal, so its files go when it does.
  if (outcome.hasFiles) {
    await (confined ? scrubFiles(root, secrets, 0, relative(root, scratch)) : removeTree(scratch)).catch(
      () => {},
    );
  }
  const log = seen.refusals.map((message) => `praxis: ${message}\n`).join('');
  return { ...redactMessages(withRefusals(result, seen.refusals), secrets), ...(log !== '' && { log }) };
}
