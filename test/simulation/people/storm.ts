// The first part of a history: people do as they please, all at once, while the machine fails under them.

import type { EngineRequest } from '../../../src/engine/engine.ts';
import type { Proof } from '../../../src/protocol/identity.ts';
import { OWNER } from '../workflows/generate.ts';
import type { Simulation } from '../simulation.ts';
import { CRASH_POINTS } from '../world/surroundings.ts';
import { drawProposal } from './changes.ts';
import { CARELESS, PASSPHRASE } from './client.ts';
import { drawCommand } from './commands.ts';
import { hintsIn } from './hints.ts';
import { drawQuery } from './queries.ts';

const MINUTE_MS = 60_000;
const MONTH_MS = 30 * 24 * 60 * MINUTE_MS;

async function actOnWhim({ scene, client }: Simulation): Promise<void> {
  // Most draws find nothing to aim at, and the rare states are the interesting ones.
  const command = drawCommand(scene) ?? drawCommand(scene) ?? drawCommand(scene);
  if (command) await client.give(command);
}

/** Someone other than the operator does whatever comes to mind, whether or not they may. */
async function actAsMember({ scene, client, random }: Simulation): Promise<void> {
  const member = random.among(scene.team);
  if (!member || random.chance(0.15)) {
    const type =
      member && random.chance(0.6)
        ? random.of('token.revoke', 'user.assign', 'user.remove')
        : random.of('user.invite', 'token.create');
    const command = drawCommand(scene, type);
    if (command) await client.give(command);
    return;
  }
  const usual = member.kind === 'AGENT' ? random.of('start', 'start', 'propose', 'approve') : 'approve';
  const command = drawCommand(scene, random.chance(0.5) ? usual : undefined) ?? drawCommand(scene, 'pause');
  if (command && command.type !== 'stop') await client.as(member).give(command);
  const query = drawQuery(scene);
  if (query) void client.as(member).query(query);
}

async function changeWorkflow({ scene, client, random }: Simulation): Promise<void> {
  const type = random.weighted({ change: 2, propose: 2, replace: 5 });
  const command = drawCommand(scene, type) ?? drawCommand(scene, 'change');
  if (command) await client.give(command);
  const rival = type === 'propose' && random.chance(0.3) && drawCommand(scene, type);
  if (rival) await client.give(rival);
}

async function decideProposal({ scene, client, random }: Simulation): Promise<void> {
  const target = drawProposal(scene);
  if (!target) return;
  await client.give(
    random.chance(0.7) ? { type: 'approve', ...target } : { type: 'reject', ...target, reason: 'no need' },
  );
}

async function followHint({ scene, client, random }: Simulation): Promise<void> {
  const order = scene.order();
  const answer = order && (await client.query({ type: 'why', ...order }));
  const alternatives = answer && 'result' in answer && random.among(hintsIn(answer.result));
  if (alternatives) await client.give(random.chance(0.6) ? alternatives[0]! : random.among(alternatives)!);
}

function ask({ scene, client }: Simulation): void {
  const query = drawQuery(scene);
  // Nobody waits for the answer, since that of `wait` may be far off.
  if (query) void client.query(query);
}

/** As it was, under another id with its spent challenge, or as another command under its id. */
async function sendAgain({ client, random }: Simulation): Promise<void> {
  const request = random.among(client.acknowledged);
  if (!request) return;
  const how = random.weighted({ same: 3, renamed: request.proof ? 1 : 0, changed: 1 });
  if (how === 'same') await client.send(request);
  if (how === 'renamed') await client.send({ ...request, requestId: client.newRequestId() });
  if (how === 'changed')
    await client.send({ ...request, command: { type: 'pause', workOrderId: 'elsewhere' } });
}

/** A decision with a wrong passphrase, a made-up session, or a challenge that was for something else. */
async function decideWithoutRight({ scene, client, random }: Simulation): Promise<void> {
  const command = drawCommand(scene, random.of('approve', 'reconcile', 'limit')) as
    EngineRequest['command'] | undefined;
  if (!command) return;
  const isMisdirected = random.chance(0.4);
  const answer = await client.challenge(isMisdirected ? { type: 'enroll', name: OWNER } : command);
  if ('refusal' in answer) return;
  const secret = isMisdirected
    ? { passphrase: PASSPHRASE }
    : random.of({ passphrase: 'a guess' }, { session: 'made up' });
  const proof: Proof = { challengeId: answer.result.challengeId, ...secret };
  await client.send({ requestId: client.newRequestId(), command, proof });
}

function jumpClock({ machine, random, witness }: Simulation): void {
  // A schedule that catches up on a whole month would take as long as many histories.
  const hasSchedule = witness.record.blueprints.values().some(({ steps }) => steps[0]!.kind === 'schedule');
  machine.jumpClock(
    random.of(-3 * MINUTE_MS, -20_000, 20_000, 2 * MINUTE_MS, hasSchedule ? -MINUTE_MS : MONTH_MS),
  );
}

async function restore({ machine, scene, client, timeline, random }: Simulation): Promise<void> {
  machine.restore();
  for (let left = random.between(0, 3); left > 0; left--) {
    await timeline.sleep(random.between(0, 3000));
    const command = drawCommand(scene, 'reconcile');
    if (command) await client.give(command);
  }
}

async function collect({ client }: Simulation): Promise<void> {
  await client.give({ type: 'gc', olderThanMs: 0 });
}

const HAPPENINGS = {
  actOnWhim,
  actAsMember,
  changeWorkflow,
  decideProposal,
  followHint,
  ask,
  sendAgain,
  decideWithoutRight,
  collect,
  jumpClock,
  crash: ({ machine }) => machine.crash(),
  crashOnCue: ({ machine, random }) => machine.crashAt(random.among(CRASH_POINTS)!),
  restore,
  usurp: ({ machine }) => machine.usurp(),
  outage: ({ machine, random }) => machine.failCommitsFor(random.of(300, 4000)),
  editFiles: ({ machine }) => machine.outside.editAnywhere(),
} satisfies Record<string, (simulation: Simulation) => Promise<void> | void>;

export async function storm(simulation: Simulation): Promise<void> {
  const { random, timeline, client, scene, machine, climate } = simulation;
  const some = (weight: number): number => random.of(0, weight, 3 * weight);
  const weights: Record<keyof typeof HAPPENINGS, number> = {
    actOnWhim: 8,
    actAsMember: random.of(0, 0, 8),
    changeWorkflow: random.of(0, 3),
    decideProposal: 1,
    followHint: 8,
    ask: 1.5,
    sendAgain: 1,
    decideWithoutRight: 0.7,
    collect: random.of(0, 0, 2),
    jumpClock: some(0.4),
    crash: some(0.4),
    crashOnCue: some(0.6),
    restore: random.of(0, 0, 0, 0.8),
    usurp: some(0.2),
    outage: some(0.2),
    editFiles: some(0.5),
  };
  client.manners = CARELESS;
  if (random.chance(0.2)) machine.crashAt(random.among(CRASH_POINTS)!);
  const first = drawCommand(scene, random.chance(0.1) ? 'schedule' : 'start')!;
  const underWay: unknown[] = [client.give(first)];
  for (let left = random.between(10, 40); left > 0; left--) {
    await timeline.sleep(random.between(0, random.of(20, climate.workMs, 2 * climate.workMs)));
    const isAllClosed = scene.roots.every(({ order }) => order.closed);
    const next = isAllClosed && random.chance(0.15) && drawCommand(scene, 'start');
    if (isAllClosed && scene.roots.length > 1 && random.chance(0.3)) break;
    underWay.push(next ? client.give(next) : HAPPENINGS[random.weighted(weights)](simulation));
  }
  await Promise.all(underWay);
}
