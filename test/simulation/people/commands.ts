// Every command of the protocol, as someone might give it on a whim. A new one is one more entry here.

import type { Command, CommandOf } from '../../../src/protocol/commands.ts';
import type { Limits } from '../../../src/workflow/vocabulary.ts';
import { importing, Mission } from '../../import/finite-mission.ts';
import type { Blueprint, Bounds } from '../workflows/blueprint.ts';
import { drawBounds, OWNER, revise, SIGNALS } from '../workflows/generate.ts';
import { drawChange, drawReplace } from './changes.ts';
import type { Scene } from './scene.ts';
import { COLLEAGUES, drawRole } from './team.ts';

type Fields<Type extends Command['type']> = Omit<CommandOf<Type>, 'type'>;

interface Whim<Type extends Command['type']> {
  weight: number;
  /** Undefined when there is nothing to aim it at. */
  draw(scene: Scene): Fields<Type> | undefined;
}

const aimed = <Aim extends object, const Rest extends object>(
  aim: Aim | undefined,
  rest: Rest,
): (Aim & Rest) | undefined => aim && { ...aim, ...rest };

function limitsOf(bounds: Bounds): Limits {
  return Object.fromEntries(Object.entries(bounds).map(([name, amount]) => [name, String(amount)]));
}

function drawStart(scene: Scene): Fields<'start'> | undefined {
  const { random, roots } = scene;
  if (scene.isCrowded) return undefined;
  const blueprint = scene.newBlueprint(roots.length === 0 ? 9 : 4);
  const files = scene.files(blueprint, blueprint, random.chance(0.93));
  return { ...files, inputs: { flag: random.chance(0.6) }, unconfined: random.maybe(0.05, () => true) };
}

function drawSchedule(scene: Scene): Fields<'schedule'> | undefined {
  const { random, now } = scene;
  if (scene.isCrowded) return undefined;
  const timing = random.of(
    { everyMs: random.between(10, 40) * 1000 },
    { everyMs: 25_000 },
    { at: now + random.between(-1000, 15_000) },
    { cron: '* * * * *', timeZone: 'UTC' },
  );
  const schedule = {
    timing,
    overlap: random.of('skip', 'queue', 'allow'),
    catchUp: random.of('once', 'skip', 'all'),
  };
  const child = scene.newBlueprint(2);
  const limits = random.maybe(0.4, () => drawBounds(random)) ?? {};
  const standing = standingOrder(child, limits, schedule.overlap === 'allow');
  return { ...scene.files(child, standing), inputs: {}, schedule, limits: limitsOf(limits) };
}

export function standingOrder(tick: Blueprint, limits: Bounds, overlaps: boolean): Blueprint {
  return { limits, steps: [{ kind: 'schedule', id: 'tick', child: tick, overlaps }] };
}

function drawRerun(scene: Scene): Fields<'rerun'> | undefined {
  const { random } = scene;
  const root = scene.root(({ order }) => order.runEnded && !order.closed);
  const isRevised = root && root.blueprint.steps[0]!.kind !== 'schedule' && random.chance(0.4);
  const replacement = isRevised ? scene.files(revise(random, root.blueprint)) : undefined;
  return aimed(root && scene.order(root), { replacement, reuse: random.chance(0.6) });
}

function drawLimit(scene: Scene): Fields<'limit'> | undefined {
  const { random } = scene;
  const limits = limitsOf(random.chance(0.1) ? { reserve: 200_000 } : drawBounds(random));
  return aimed(scene.orderOrStep(), { limits, perRun: random.chance(0.2) });
}

function drawReconcile(scene: Scene): Fields<'reconcile'> | undefined {
  const { random } = scene;
  const restored = scene.root(({ holds }) => holds.values().some(({ reason }) => reason === 'RESTORED'));
  if (restored?.holds.size && random.chance(0.7)) {
    const about = { workOrderId: restored.id, note: 'I looked' };
    const step = random.among([...restored.steps.keys(), ...restored.blueprint.steps.map(({ id }) => id)]);
    if (step && random.chance(0.7)) return { ...about, steps: [step], applied: true };
    return { ...about, steps: [], applied: false, spent: random.of('30000', '900000', undefined) };
  }
  const target = scene.held('UNKNOWN_EFFECT');
  const applied = random.chance(0.5);
  return target && { workOrderId: target.workOrderId, steps: [target.step], applied, note: 'I looked' };
}

function drawRetry(scene: Scene): Fields<'retry'> | undefined {
  const { random } = scene;
  const target = random.chance(0.5)
    ? scene.held('LIMIT')
    : scene.held('STEP_FAILED', 'LOOP_EXHAUSTED', 'UNKNOWN_EFFECT');
  return aimed(target, { fromReserve: random.chance(0.7), passes: random.of(2, undefined) });
}

function colleague({ random, team }: Scene): { name: string } | undefined {
  return random.among(team.filter(({ kind }) => kind === 'HUMAN').map(({ name }) => ({ name })));
}

function drawToken(scene: Scene): Fields<'token.create'> {
  const { random } = scene;
  return {
    name: 'program',
    kind: random.of('SERVICE', 'AGENT', 'AGENT'),
    role: random.chance(0.2) ? 'viewer' : 'operator',
    onlyWorkOrder: random.maybe(0.2, () => scene.root()?.id),
  };
}

/** Some ids are those of a work order, or of its child. */
function drawImport(scene: Scene): Fields<'import'> {
  const { random } = scene;
  const id = scene.root()?.id ?? 'none';
  const mission = new Mission(random.of('mission', 'mission-1', id, `${id}-1`), [], {
    budget: random.of('1', '2'),
  });
  return { ...importing(mission), workOrderId: random.maybe(0.3, () => 'mission') };
}

const WHIMS: { [Type in Command['type']]: Whim<Type> } = {
  start: { weight: 0.5, draw: drawStart },
  schedule: { weight: 0.15, draw: drawSchedule },
  rerun: { weight: 3, draw: drawRerun },
  pause: { weight: 1.5, draw: (scene) => scene.orderOrStep() },
  resume: {
    weight: 1.5,
    draw: (scene) => aimed(scene.orderOrStep(), { unconfined: scene.random.chance(0.05) }),
  },
  cancel: { weight: 0.8, draw: (scene) => scene.orderOrStep() },
  unschedule: { weight: 0.2, draw: (scene) => scene.order() },
  retry: { weight: 6, draw: drawRetry },
  signal: { weight: 1.5, draw: (scene) => aimed(scene.order(), { name: scene.random.among(SIGNALS)! }) },
  approve: { weight: 1, draw: (scene) => (scene.random.chance(0.8) ? scene.gate() : scene.order()) },
  reject: { weight: 8, draw: (scene) => aimed(scene.gate(), { reason: 'not like this' }) },
  answer: {
    weight: 0.5,
    draw: (scene) => aimed(scene.gate(), { value: scene.random.of<string | number>('this', 7) }),
  },
  limit: { weight: 1, draw: drawLimit },
  reconcile: { weight: 2, draw: drawReconcile },
  // The storm gives these in only some histories.
  change: { weight: 0, draw: drawChange },
  propose: { weight: 0, draw: drawChange },
  replace: { weight: 0, draw: drawReplace },
  invalidate: {
    weight: 0.5,
    draw: (scene) =>
      aimed(scene.order(scene.root(({ order }) => order.closed === 'COMPLETED')), { reason: 'wrong' }),
  },
  enroll: { weight: 0.1, draw: () => ({ name: OWNER }) },
  'user.invite': {
    weight: 0.1,
    draw: ({ random }) => ({ name: random.among(COLLEAGUES)!, role: drawRole(random) }),
  },
  'user.assign': { weight: 0.1, draw: (scene) => aimed(colleague(scene), { role: drawRole(scene.random) }) },
  'user.remove': { weight: 0.1, draw: colleague },
  'user.reset': { weight: 0.1, draw: colleague },
  'user.recoveryCode': { weight: 0.05, draw: () => ({}) },
  'user.recover': { weight: 0.05, draw: () => ({ name: OWNER }) },
  'passkey.remove': { weight: 0.02, draw: () => ({ passkeyId: 'none' }) },
  'token.create': { weight: 0.1, draw: drawToken },
  'token.revoke': {
    weight: 0.3,
    draw: ({ random, team }) => random.among(team.map(({ tokenId }) => ({ tokenId }))),
  },
  waive: { weight: 0.2, draw: ({ random }) => ({ unconfined: random.chance(0.7) }) },
  gc: { weight: 0.2, draw: ({ random }) => ({ olderThanMs: random.of(0, 0, 0, 5000) }) },
  import: { weight: 0.1, draw: drawImport },
  stop: { weight: 0.7, draw: ({ random }) => ({ force: random.chance(0.4) }) },
};

const WEIGHTS = Object.fromEntries(Object.entries(WHIMS).map(([type, { weight }]) => [type, weight]));

export function drawCommand(
  scene: Scene,
  type = scene.random.weighted(WEIGHTS) as Command['type'],
): Command | undefined {
  const fields = WHIMS[type].draw(scene);
  return fields && ({ type, ...fields } as Command);
}
