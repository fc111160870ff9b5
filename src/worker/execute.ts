// Takes one attempt from its checks to its result. Git, agents and the sandbox are loaded when first used.

import { existsSync } from 'node:fs';
import type { AttemptResult, Place, Task } from '../protocol/executor.ts';
import { refuseWithoutSecrets } from '../protocol/worker-credentials.ts';
import { writesClone, type JobOf } from '../protocol/worker-messages.ts';
import type { Attempt, Host } from './attempt.ts';
import { runCommand } from './command.ts';
import { messageOf, resultBeforeStart, resultOf, unstarted } from './failure.ts';
import { sessionsFolder } from '../protocol/run-folder.ts';
import { withRefusals } from './sandbox/refusals.ts';
import { awaitServices } from './services.ts';
import { prepareInputs, type Inputs } from './store/inputs.ts';
import { redactText } from './store/redactor.ts';
import { scrubFiles } from './store/scrub.ts';

const MAX_MESSAGE_CHARACTERS = 2000;

export async function execute(attempt: Attempt): Promise<AttemptResult> {
  const ending =
    refuseWithoutSecrets(attempt.task) ??
    (await perform(attempt).catch((error: unknown) =>
      (attempt.hasStarted ? resultOf : resultBeforeStart)(error),
    ));
  const result = withRefusals(ending, attempt.refusals.since(0));
  if (attempt.isNoted) await note(attempt, 'end');
  const log = attempt.log.end();
  return { ...redactMessages(result, attempt.loan.secrets), ...(log !== '' && { log }) };
}

async function note(attempt: Attempt, edge: 'begin' | 'end'): Promise<void> {
  attempt.isNoted = true;
  const { noteWrites } = await import('./git/writes.ts');
  const problem = await noteWrites(attempt.host, attempt.task, edge);
  if (problem) attempt.log.line(problem);
}

async function perform(attempt: Attempt): Promise<AttemptResult> {
  const { job } = attempt.task;
  if (job.kind === 'clone') return (await import('./git/clone.ts')).createClone(attempt, job);

  const inputs = await prepare(attempt.host, attempt.task);
  attempt.handoffs = inputs.handoffs;
  if (inputs.received) attempt.report({ type: 'received' });
  if (writesClone(attempt.task)) await note(attempt, 'begin');
  switch (job.kind) {
    case 'run':
      return runCommand(attempt, job);
    case 'agent':
      return converse(attempt, job);
    case 'result':
      return (await import('./git/checkpoint.ts')).saveResult(attempt);
    case 'verify':
      return (await import('./git/verify.ts')).verify(attempt, job);
    default:
      throw new Error('Functions run in function workers.');
  }
}

/** An agent's program keeps a transcript of its own, with whatever its tools printed. */
async function converse(attempt: Attempt, job: JobOf<'agent'>): Promise<AttemptResult> {
  const startedAt = Date.now();
  try {
    return await (await import('./agents/run-agent.ts')).runAgent(attempt, job);
  } finally {
    await scrubFiles(sessionsFolder(attempt.task.place.folder), attempt.loan.secrets, startedAt).catch(
      (error: unknown) => attempt.log.line(`praxis: The transcript could not be masked: ${messageOf(error)}`),
    );
  }
}

/** Throws when the step must not start. */
export async function prepare(host: Host, task: Task): Promise<Inputs> {
  requireWorkspace(task.place);
  await awaitServices(host, task, execute);
  const inputs = await prepareInputs(host.home, task);
  if (task.approved || (task.place.confined && task.permissions.secrets.includes('git'))) {
    await (await import('./git/admission.ts')).admit(host, task);
  }
  return inputs;
}

export function requireWorkspace({ workspace }: Place): void {
  // Without its `.git`, git would take a repository further up for the clone.
  if (existsSync(workspace.type === 'branch' ? `${workspace.path}/.git` : workspace.path)) return;
  throw unstarted('WORKSPACE_MISSING', `The workspace ${workspace.path} is gone.`);
}

/** A message can quote the step at any length. It is masked before it is cut, lest half a secret remain. */
export function redactMessages(result: AttemptResult, secrets: string[]): AttemptResult {
  const clean = (message: string): string =>
    redactText(message, secrets).slice(0, MAX_MESSAGE_CHARACTERS).toWellFormed();
  if (result.end === 'failed')
    return { ...result, error: { ...result.error, message: clean(result.error.message) } };
  return 'message' in result ? { ...result, message: clean(result.message) } : result;
}
