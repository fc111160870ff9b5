// What simulated commands, functions, agents and chores do.

import type { AttemptResult, Evidence, Obstacle, StepError } from '../../../src/protocol/executor.ts';
import type { StepRequest } from '../../../src/protocol/step-api.ts';
import { CHECK_COMMAND, SECRET_NAME, UNFINISHED, type TaskSpec } from '../workflows/blueprint.ts';
import { drawAdditions } from '../workflows/edit.ts';
import { writtenSteps } from '../workflows/write.ts';
import type { Conversation, Outside } from './outside.ts';
import type { Process } from './process.ts';
import { never, type Life, type Surroundings } from './surroundings.ts';

const CHECK_SAYS_NOT_APPLIED = 10;
const CENT = 10_000;

type Fate = 'succeeds' | 'fails' | 'dies' | 'hangs';

export interface Setting extends Surroundings {
  outside: Outside;
  life: Life;
  process: Process;
  spec: TaskSpec;
}

export async function behave(setting: Setting): Promise<AttemptResult> {
  const { process, random, witness, outside } = setting;
  const { job, handoffs, place } = process.task;
  await process.pause(random.between(0, 20));
  const hasFiles = handoffs.some(({ stored, artifacts }) => stored ?? artifacts?.length);
  const obstacle = obstacleTo(setting, hasFiles);
  if (obstacle) return { end: 'unstarted', obstacle, message: 'something is in the way' };
  if (hasFiles) process.report({ type: 'received' });
  if (job.kind === 'run' && job.command === CHECK_COMMAND) return gatherEvidence(setting);
  witness.tell('began', process.task, outside.treeOf(place));
  return job.kind === 'agent' ? converse(setting) : execute(setting);
}

function obstacleTo(
  { process, spec, outside, random, climate }: Setting,
  hasFiles: boolean,
): Obstacle | undefined {
  const { credentials, place, approved } = process.task;
  if (spec.secret && !credentials[SECRET_NAME]) return 'CREDENTIAL_REQUIRED';
  if (approved && approved.tree !== outside.treeOf(place)?.tree) return 'TREE_CHANGED';
  if (hasFiles && random.chance(3 * climate.troubles.obstacle)) return 'ARTIFACT_MISMATCH';
  if (!random.chance(climate.troubles.obstacle)) return undefined;
  return place.confined && random.chance(0.4)
    ? 'SANDBOX_UNAVAILABLE'
    : random.of('WORKSPACE_MISSING', 'DISK_FULL');
}

function fateOf({ spec, random, climate }: Setting): Fate {
  if (random.chance(climate.troubles.stepDies))
    return spec.timeoutMs && random.chance(0.5) ? 'hangs' : 'dies';
  return random.chance(climate.troubles.stepFails) ? 'fails' : 'succeeds';
}

function work({ process, spec, random, climate }: Setting): Promise<void> {
  return process.pause(spec.script?.workMs ?? random.between(0, climate.workMs / 2));
}

function act({ process, witness, outside, random, life }: Setting): void {
  const { task } = process;
  if (task.permissions.access === 'write' && random.chance(task.job.kind === 'agent' ? 0.9 : 0.3))
    outside.edit(task.place.workspace.path);
  witness.tell('acted', task);
  life.pass('afterEffect');
}

async function execute(setting: Setting): Promise<AttemptResult> {
  const { process, spec, random, outside } = setting;
  const { job, place } = process.task;
  const fate = fateOf(setting);
  process.midEffect = true;
  await work(setting);
  if (job.kind === 'clone' && job.undo) outside.edit(place.workspace.path);
  if (job.kind === 'clone' || job.kind === 'result')
    return conclude(setting, fate, { workspace: outside.treeOf(place) });
  if (fate === 'succeeds' || random.chance(0.6)) act(setting);
  process.report({ type: 'activity', text: 'tidying up' });
  await work(setting);
  const reportsCost = spec.maxCost !== undefined && fate !== 'dies' && random.chance(0.5);
  const usage = reportsCost ? { cost: String(random.between(0, spec.maxCost!)), tokens: '0' } : undefined;
  return conclude(setting, fate, { usage, exitCode: fate === 'succeeds' ? 0 : 1 });
}

async function gatherEvidence(setting: Setting): Promise<AttemptResult> {
  await work(setting);
  const exitCode = setting.random.of(0, CHECK_SAYS_NOT_APPLIED, 1);
  return conclude(setting, exitCode === 0 ? 'succeeds' : 'fails', { exitCode });
}

function conversationOf({ process, outside, random, spec }: Setting): Conversation {
  const { job, attemptId } = process.task;
  if (job.kind === 'agent' && job.session?.mode === 'resume')
    return outside.conversations.get(job.session.id)!;
  const callsLeft = spec.script?.calls ?? random.between(1, 4);
  const conversation = { id: `session of ${attemptId}`, callsLeft, acted: false };
  outside.conversations.set(conversation.id, conversation);
  return conversation;
}

/** An agent stands still at its allowance, so only the call that crosses it overshoots. */
async function converse(setting: Setting): Promise<AttemptResult> {
  const { process, random, witness } = setting;
  const conversation = conversationOf(setting);
  const fate = fateOf(setting);
  const spent = { cost: 0, tokens: 0 };
  const isAllowed = (): boolean =>
    spent.cost < Number(process.allowance?.cost) &&
    spent.tokens < Number(process.allowance?.tokens ?? Infinity);
  process.session = conversation.id;
  process.usage = { cost: '0', tokens: '0' };
  process.report({ type: 'session', id: conversation.id });
  while (conversation.callsLeft > 0) {
    while (!isAllowed()) await process.untilExtended();
    witness.tell('calledModel', process.task, { ...spent });
    await callModel(setting, conversation);
    spent.cost += random.between(1, 20) * CENT;
    spent.tokens += random.between(1, 30) * 100;
    process.usage = { cost: String(spent.cost), tokens: String(spent.tokens) };
    process.report({ type: 'metered', usage: process.usage });
    if (random.chance(setting.climate.troubles.agentSpeaks)) await speak(setting);
    if (random.chance(setting.climate.troubles.agentProposes)) await propose(setting);
    if (fate !== 'succeeds' && random.chance(0.5)) break;
    await process.pause(random.between(0, 10));
  }
  return conclude(setting, fate, { usage: fate === 'dies' ? undefined : process.usage });
}

/** It may go on to finish before a stop reaches it, as if it had not asked. */
async function speak({ process, life, random }: Setting): Promise<void> {
  const question = { type: 'ask', question: 'May I?' } as const;
  await life.serve(
    process.task.engine!.token,
    random.of<StepRequest>(question, question, { type: 'budget' }, { type: 'unknownTool', name: 'approve' }),
  );
  await process.pause(random.of(0, 100));
}

async function propose({ process, life, random, spec, witness }: Setting): Promise<void> {
  const { record } = witness;
  const steps = drawAdditions(random, spec, record.freshName);
  const reason = record.draft({ kind: 'steps', proposer: process.task.step, steps });
  witness.trace(reason, steps);
  await life.serve(process.task.engine!.token, { type: 'propose', steps: writtenSteps(steps), reason });
  await process.pause(0);
}

async function callModel(setting: Setting, conversation: Conversation): Promise<void> {
  const { process } = setting;
  process.usage = undefined;
  process.midEffect = true;
  await work(setting);
  if (!conversation.acted) act(setting);
  conversation.acted = true;
  await process.pause(1);
  conversation.callsLeft--;
  process.midEffect = false;
}

async function conclude(setting: Setting, fate: Fate, evidence: Evidence): Promise<AttemptResult> {
  if (fate === 'hangs') return never();
  if (fate === 'dies') return { end: 'interrupted', message: 'it was killed' };
  if (fate === 'fails') return { end: 'failed', ...failureOf(setting), ...evidence };
  return { end: 'succeeded', ...outputOf(setting), ...evidence };
}

function failureOf({ process, random, timeline }: Setting): { error: StepError; retryAt?: number } {
  const kind = process.task.job.kind === 'agent' ? random.of('agent', 'agent', 'quota', 'auth') : 'exit';
  const retryAt =
    kind === 'quota' ? random.maybe(0.9, () => timeline.now + random.between(0, 20_000)) : undefined;
  return { error: { kind, message: 'it went wrong' }, retryAt };
}

/** Each attempt has an output of its own, so that it shows whose result was handed on. */
function outputOf({ process, spec, random, climate, outside }: Setting): Evidence {
  const text = `output of ${process.task.attemptId}`;
  if (spec.endsLoop && random.chance(climate.troubles.unfinished)) return { output: UNFINISHED };
  if (spec.role || !random.chance(0.35)) return { output: text };
  return random.chance(0.5)
    ? { stored: { ...outside.keep(text), format: 'text' } }
    : { output: text, artifacts: [{ ...outside.keep(text), name: 'notes.txt' }] };
}
