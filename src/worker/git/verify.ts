// Runs an acceptance check on a pinned commit, away from anything that the run's steps left behind.

import { join } from 'node:path';
import type { AttemptResult } from '../../protocol/executor.ts';
import { loanFor } from '../../protocol/worker-credentials.ts';
import type { JobOf } from '../../protocol/worker-messages.ts';
import type { Attempt } from '../attempt.ts';
import { finishCommand, runCommand, runShell, shellArgv } from '../command.ts';
import { scratchFolder } from '../../protocol/run-folder.ts';
import type { SandboxExtras } from '../sandbox/step-sandbox.ts';
import { openScratch, type StepCommand } from '../step-process.ts';
import { removeTree } from '../store/step-files.ts';
import { checkOut } from './clone.ts';
import { repositoryOf } from './repository.ts';

export async function verify(
  attempt: Attempt,
  { command, setup, commit }: JobOf<'verify'>,
): Promise<AttemptResult> {
  if (!commit) return runCommand(attempt, { kind: 'run', command, env: {} });
  const { place, attemptId } = attempt.task;
  const source = await repositoryOf(place);
  if (!source) throw new Error(`${place.workspace.path} is no longer in a git repository.`);

  const folder = `${scratchFolder(place.folder, attemptId)}.check`;
  const sandbox = { checkout: join(folder, 'checkout'), cache: join(folder, 'cache') };
  const scratch = openScratch(attempt);
  try {
    await checkOut(source, place, sandbox.checkout, commit);
    const refusal = setup === undefined ? undefined : await runSetup(attempt, setup, sandbox);
    return refusal ?? (await finishCommand(attempt, scratch, await run(attempt, command, { sandbox })));
  } finally {
    await removeTree(folder).catch(() => {});
  }
}

async function run(
  attempt: Attempt,
  script: string,
  how: Pick<StepCommand, 'sandbox' | 'env'>,
): Promise<AttemptResult> {
  const argv = await shellArgv(script, undefined, attempt.task.place.env);
  return runShell(attempt, { argv, stdin: 'ignore', ...how });
}

/** Gives a result only when the check cannot go on. */
async function runSetup(
  attempt: Attempt,
  setup: string,
  fresh: SandboxExtras,
): Promise<AttemptResult | undefined> {
  const { task } = attempt;
  const { env, secrets } = loanFor({ ...task, permissions: { ...task.permissions, network: true } });
  attempt.loan.secrets.push(...secrets);
  const result = await run(attempt, setup, { env, sandbox: { ...fresh, network: true, access: 'write' } });
  if (result.end === 'succeeded') return undefined;
  if (result.end !== 'failed') return result;
  const message = `\`setup\` failed in the fresh checkout, so the check did not run. ${result.error.message}`;
  return { ...result, error: { ...result.error, message } };
}
