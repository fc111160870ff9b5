// Starts a step's own process: a shell or an agent, with its environment, folders and sandbox.

import { mkdirSync, writeFileSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { basename } from 'node:path';
import type { AttemptResult, Evidence } from '../protocol/executor.ts';
import { isGrant } from '../protocol/worker-credentials.ts';
import { ATTEMPT_MARKER, WORKER_MARKER, type Launch } from '../protocol/worker-messages.ts';
import type { Attempt } from './attempt.ts';
import { codeOf } from './failure.ts';
import { ProcessTree, type Exit, type TreeOptions } from './process/process-tree.ts';
import { scratchFiles, scratchFolder, sharedFolder } from '../protocol/run-folder.ts';
import type { SandboxExtras } from './sandbox/step-sandbox.ts';
import { removeTree, storeArtifacts } from './store/step-files.ts';

export const STOP_GRACE_MS = 2000;

export interface StepCommand extends Pick<TreeOptions, 'stdin' | 'onOutput'> {
  argv: string[];
  env?: Record<string, string>;
  sandbox?: SandboxExtras;
  /** What an agent reaches besides the step's `network`: `host`, `host:port` or `*.suffix`. */
  providerHosts?: string[];
}

/** Makes the folders and files that the `PRAXIS_*` variables name. */
export function openScratch(attempt: Attempt): string {
  const { place, attemptId } = attempt.task;
  const scratch = scratchFolder(place.folder, attemptId);
  const { artifacts, handoff } = scratchFiles(scratch);
  mkdirSync(sharedFolder(place.folder), { recursive: true });
  mkdirSync(scratch, { recursive: true });
  attempt.chores.push(() => removeScratch(scratch));
  mkdirSync(artifacts);
  writeFileSync(handoff, JSON.stringify(attempt.handoffs));
  return scratch;
}

async function removeScratch(scratch: string): Promise<void> {
  const { artifacts, handoff } = scratchFiles(scratch);
  try {
    // Most steps leave nothing, and three calls cost far less than a walk. Each may wait for the disk.
    await rmdir(artifacts);
    await unlink(handoff);
    await rmdir(scratch);
  } catch {
    await removeTree(scratch);
  }
}

export async function collectArtifacts(
  attempt: Attempt,
  scratch: string,
): Promise<Pick<Evidence, 'artifacts'>> {
  const name = basename(scratchFiles(scratch).artifacts);
  const artifacts = await storeArtifacts(attempt.host.home, scratch, name, attempt.loan.secrets);
  return artifacts.length > 0 ? { artifacts } : {};
}

/** The attempt must have been through `openScratch`. A stop ends the process, unless `onStop` is replaced. */
export async function startStepProcess(attempt: Attempt, command: StepCommand): Promise<ProcessTree> {
  const { place } = attempt.task;
  if (attempt.task.permissions.secrets.some(isGrant)) {
    const lent = await (await import('./git/lent-logins.ts')).lentLogins(attempt.task);
    Object.assign(attempt.loan.env, lent.env);
    attempt.loan.secrets.push(...lent.secrets);
  }
  const [file = '', ...args] = command.argv;
  const cwd = command.sandbox?.checkout ?? place.workspace.path;
  let launch: Launch = { file, args, cwd, env: environment(attempt, command.env) };
  let release: (() => void) | undefined;
  if (place.confined) {
    const { confineStep } = await import('./sandbox/step-sandbox.ts');
    const scratch = scratchFolder(place.folder, attempt.task.attemptId);
    const confined = await confineStep(attempt.host, attempt.task, launch, scratch, {
      ...command.sandbox,
      hosts: command.providerHosts,
      onRefusal(message) {
        if (attempt.refusals.add(message)) attempt.log.write('sandbox', Buffer.from(`praxis: ${message}\n`));
      },
    });
    ({ launch, release } = confined);
    attempt.loan.secrets.push(...confined.secrets);
  }
  try {
    attempt.throwIfStopped();
    attempt.hasStarted = true;
    const tree = new ProcessTree({ ...command, launch, confined: place.confined, markers: attempt.markers });
    if (release) tree.ended.then(release, release);
    if (tree.pid === undefined) await tree.ended;
    else attempt.announceGroup(tree.pid);
    attempt.onStop = () => tree.stop(STOP_GRACE_MS);
    return tree;
  } catch (error) {
    release?.();
    throw explainSpawnError(error, file);
  }
}

function explainSpawnError(error: unknown, file: string): unknown {
  switch (codeOf(error)) {
    case 'ENOENT':
      return new Error(`The program ${file} was not found.`);
    case 'EACCES':
      return new Error(`${file} is not an executable program.`);
    case 'E2BIG':
      return new Error(
        'The command and its `env` are too large. Pass large values by `stdin` or `outputFile`.',
      );
    default:
      return error;
  }
}

function environment(attempt: Attempt, own: StepCommand['env']): Record<string, string> {
  const { place, attemptId, operationId } = attempt.task;
  const files = scratchFiles(scratchFolder(place.folder, attemptId));
  return {
    ...place.env,
    ...attempt.loan.env,
    ...own,
    [ATTEMPT_MARKER]: attemptId,
    [WORKER_MARKER]: attempt.host.workerId,
    PRAXIS_OPERATION_ID: operationId,
    PRAXIS_ARTIFACTS: files.artifacts,
    PRAXIS_SHARED: sharedFolder(place.folder),
    PRAXIS_WORKFLOW_DIR: place.moduleFolder,
    PRAXIS_HANDOFF: files.handoff,
    PRAXIS_USAGE: files.usage,
  };
}

/** The result of a process that did not choose its own end. */
export function interruption({ code, signal }: Exit, subject: string): AttemptResult | undefined {
  if (code === null) return { end: 'interrupted', message: `${subject} was killed by ${signal}.` };
  if (code <= 128) return undefined;
  return {
    end: 'interrupted',
    exitCode: code,
    message: `${subject} ended with code ${code}, as after a signal.`,
  };
}
