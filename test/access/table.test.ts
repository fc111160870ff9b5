// Every command, query and route against every kind of caller. The outcomes are written by hand.
//
// Y: done. U: UNAUTHENTICATED. S: NOT_FOR_STEPS. F: FORBIDDEN. H: HUMAN_REQUIRED. N: NOT_FOUND.
// The groups of letters, where "+" is with a proof: the caller's own if it is a human, and else the owner's.
//
//    1  no token; a step's token; the same on the steps' socket
//    2  the home's agent; an agent token; the home's agent, with the owner's passphrase
//    3  a viewer's service token, +
//    4  an operator's service token, +
//    5  a token for this work order alone, +; one for another work order, +
//    6  the home's operator, +; a console that it has opened
//    7  a viewer, +        8  an operator, +        9  an approver, +        10  an owner, +

import { expect, test } from 'vitest';
import type { Command, Query } from '../../src/index.ts';
import { command } from '../../src/protocol/commands.ts';
import { insightQueries } from '../../src/protocol/insights.ts';
import { query } from '../../src/protocol/queries.ts';
import { ROUTES } from '../../src/protocol/routes.ts';
import { importing, Mission } from '../import/finite-mission.ts';
import { logIn } from '../support/oidc.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { stepOf } from '../support/world.ts';
import { Authenticator } from './authenticator.ts';
import { play, type Caller, type Request, type Row } from './table.ts';
import { decide, GATE, MINUTE, type Team } from './team.ts';

const ANYONE /*          */ = 'YYS YYY YY YY YYY YYY YY YY YY YY';
const ANY_TOKEN /*       */ = 'UUS YYY YY YY YYY YYY YY YY YY YY';
const NO_AGENT /*        */ = 'UUS FFF YY YY YYY YYY YY YY YY YY';
const READ /*            */ = 'UUS YYY YY YY YYF YYY YY YY YY YY';
const READ_OWN /*        */ = 'UUS FFF YY YY FFF YYY YY YY YY YY';
const START /*           */ = 'UUS YYF FF YY FFF YYY FF YY YY YY';
const PROPOSE /*         */ = 'UUS YYF FF YY YYF YYY FF YY YY YY';
const STEER /*           */ = 'UUS FFF FF YY YYF YYY FF YY YY YY';
const USE_MACHINE /*     */ = 'UUS FFF FF YY FFF YYY FF YY YY YY';
const DECIDE /*          */ = 'UUS FFF FF HY HYF HYH FF HF HY HY';
const SCHEDULE /*        */ = 'UUS FFF FF HY FFF HYH FF HF HY HY';
const START_UNCONFINED /**/ = 'UUS HHF FF HY FFF HYH FF HF HY HY';
const OWN_CREDENTIALS /* */ = 'UUS FFF HY HY FFF HYH HY HY HY HY';
const OWN_TOKEN /*       */ = 'UUS FYF YY YY YYY NNY YY YY YY YY';
const ADMINISTER /*      */ = 'UUS FFF FF HY FFF HYH FF HF HF HY';
const END_WAIVER /*      */ = 'UUS FFF FF FY FFF YYY FF FF FF YY';
const OVERSEE /*         */ = 'UUS FFF FF FF FFF YYY FF FF FF YY';
const HOME_ONLY /*       */ = 'UUS FFF FF FF FFF YYY FF FF FF FF';

const HEAR = { wait: { signal: 'go' } };
const FAIL = { run: 'exit 1', effect: 'none' };
const WAITING = { workspace: 'directory', steps: { hear: HEAR } };
const CHANGED = { ...WAITING, steps: { hear: HEAR, more: HEAR } };
const { scripted } = scriptedAgent('').agents as { scripted: object };
const WITH_AGENT = {
  ...WAITING,
  agents: { first: scripted, second: scripted },
  steps: { hear: HEAR, work: { needs: 'hear', agent: 'first', prompt: 'Work.', maxCost: '$1' } },
};
const YEARLY = { timing: { everyMs: 3e10 }, overlap: 'skip', catchUp: 'skip' } as const;

const source = async ({ world }: Team, workflow: object) => ({
  ...(await world.prepared(workflow)),
  inputs: {},
});
const scheduling = async (team: Team) =>
  ({ type: 'schedule', ...(await source(team, WAITING)), schedule: YEARLY, limits: {} }) as const;
const unconfined = async (team: Team) =>
  ({ type: 'start', ...(await source(team, WITH_AGENT)), unconfined: true }) as const;

async function edited({ world }: Team) {
  const { definition, origin } = await world.prepared(CHANGED);
  return { definition, folder: origin.folder };
}

type Later<Value> = Value | Promise<Value>;

/** A command that names no work order. */
const plain = (expected: string, make: (team: Team) => Later<Command>): Row => ({
  expected,
  async scene(team) {
    const made = await make(team);
    return { request: () => ({ command: made }) };
  },
});

/** A command on a work order, which is made from these steps or by this function. */
function on(
  expected: string,
  steps: object | ((team: Team) => Promise<string>),
  rest: object | typeof edited,
): Row {
  return {
    expected,
    async scene(team) {
      const workOrderId =
        typeof steps === 'function'
          ? await steps(team)
          : (await team.run(team.world.praxis, { ...WAITING, steps })).id;
      const made = { workOrderId, ...(typeof rest === 'function' ? await rest(team) : rest) };
      return { workOrderId, request: () => ({ command: made }) };
    },
  };
}

async function decided(team: Team, start: Command): Promise<string> {
  const { workOrderId } = await team.owner.decide(start);
  if (start.type === 'start') await team.world.praxis.work(workOrderId!).wait();
  return workOrderId!;
}

async function paused(team: Team): Promise<string> {
  const work = await team.run(team.world.praxis, WAITING);
  await work.pause();
  return work.id;
}

const LOOP = { loop: { max: 1, until: 'false' }, steps: { nap: { wait: { for: '1ms' } } } };

const ON_WORK: Record<string, Row> = {
  start: plain(START, async (team) => ({ type: 'start', ...(await source(team, WAITING)) })),
  'start unconfined': plain(START_UNCONFINED, unconfined),
  schedule: plain(SCHEDULE, scheduling),
  unschedule: on(STEER, async (team) => decided(team, await scheduling(team)), { type: 'unschedule' }),
  pause: on(STEER, WAITING.steps, { type: 'pause' }),
  resume: on(STEER, paused, { type: 'resume' }),
  'resume unconfined': on(DECIDE, paused, { type: 'resume', unconfined: true }),
  cancel: on(STEER, WAITING.steps, { type: 'cancel' }),
  signal: on(STEER, WAITING.steps, { type: 'signal', name: 'go' }),
  rerun: on(STEER, { fail: { ...FAIL, onFailure: 'fail' } }, { type: 'rerun' }),
  retry: on(STEER, { fail: FAIL }, { type: 'retry', step: 'fail' }),
  'retry of a spent loop': on(DECIDE, { passes: LOOP }, { type: 'retry', step: 'passes' }),
  propose: on(PROPOSE, WAITING.steps, async (team: Team) => ({ type: 'propose', ...(await edited(team)) })),
  change: on(DECIDE, WAITING.steps, async (team: Team) => ({ type: 'change', ...(await edited(team)) })),
  replace: on(DECIDE, async (team) => decided(team, await unconfined(team)), {
    type: 'replace',
    agent: 'second',
  }),
  approve: on(DECIDE, GATE.steps, { type: 'approve' }),
  reject: on(DECIDE, GATE.steps, { type: 'reject', reason: 'No.' }),
  answer: on(DECIDE, { size: { ask: 'How many?' } }, { type: 'answer', step: 'size', value: '3' }),
  limit: on(DECIDE, WAITING.steps, { type: 'limit', limits: { cost: '5' } }),
  reconcile: on(
    DECIDE,
    { post: { run: 'exit 137' } },
    { type: 'reconcile', steps: ['post'], applied: true, note: 'Seen.' },
  ),
  invalidate: on(DECIDE, { nap: LOOP.steps.nap }, { type: 'invalidate', reason: 'Wrong.' }),
};

let users = 0;
async function invited(team: Team, role: 'viewer' | 'owner' = 'viewer') {
  const name = `user${++users}`;
  await team.invitation(name, role);
  return { name };
}

const each = (
  expected: string,
  make: (team: Team, caller: Caller) => Later<Request>,
  rest?: Partial<Row>,
): Row => ({
  expected,
  scene: (team) => ({ request: (caller) => make(team, caller) }),
  ...rest,
});

const newPasskey = async ({ nobody }: Team, passkey = new Authenticator()) => ({
  newPasskey: await passkey.create(nobody, 'anyone'),
});

const ON_INSTALLATION: Record<string, Row> = {
  'user.invite': plain(ADMINISTER, () => ({ type: 'user.invite', name: `user${++users}`, role: 'owner' })),
  'user.assign': plain(ADMINISTER, async (team) => ({
    type: 'user.assign',
    ...(await invited(team)),
    role: 'owner',
  })),
  'user.remove': plain(ADMINISTER, async (team) => ({ type: 'user.remove', ...(await invited(team)) })),
  'user.reset': plain(ADMINISTER, async (team) => ({ type: 'user.reset', ...(await invited(team)) })),
  'user.recover': plain(HOME_ONLY, async (team) => ({
    type: 'user.recover',
    ...(await invited(team, 'owner')),
  })),
  'user.recoveryCode': plain(OWN_CREDENTIALS, () => ({ type: 'user.recoveryCode' })),
  enroll: each(OWN_CREDENTIALS, async (team) => ({
    command: { type: 'enroll' },
    proof: await newPasskey(team),
  })),
  'passkey.remove': each(
    OWN_CREDENTIALS,
    async (team, { person, proof }) => {
      const spare = new Authenticator();
      if (proof && 'session' in proof)
        await decide(person.praxis, { type: 'enroll' }, { ...proof, ...(await newPasskey(team, spare)) });
      return { command: { type: 'passkey.remove', passkeyId: spare.id } };
    },
    { signsOut: true },
  ),
  'token.create': plain(ADMINISTER, () => ({
    type: 'token.create',
    name: 'new',
    kind: 'AGENT',
    role: 'viewer',
  })),
  'token.revoke': plain(OVERSEE, async (team) => ({
    type: 'token.revoke',
    tokenId: (await team.token()).tokenId,
  })),
  'token.revoke of its own': each(
    OWN_TOKEN,
    (_, { tokenId = 'none' }) => ({ command: { type: 'token.revoke', tokenId } }),
    {
      signsOut: true,
    },
  ),
  waive: plain(ADMINISTER, () => ({ type: 'waive', unconfined: true })),
  'waive no more': plain(END_WAIVER, () => ({ type: 'waive', unconfined: false })),
  gc: plain(OVERSEE, () => ({ type: 'gc', olderThanMs: 0 })),
  import: plain(OVERSEE, () => importing(new Mission(`mission-${++users}`))),
  stop: { ...plain(OVERSEE, () => ({ type: 'stop', force: true })), signsOut: true },
};

/** One work order serves all that only reads. It has a log, an artifact, a decision and an open gate. */
async function readable(team: Team) {
  const make = { run: 'echo made; echo notes > "$PRAXIS_ARTIFACTS/notes"' };
  const work = await team.run(team.world.praxis, { steps: { make, first: { approve: '?' }, ...GATE.steps } });
  await team.owner.decide({ type: 'approve', workOrderId: work.id, step: 'first' });
  const [{ event }] = await team.world.history(work, 'human.decided');
  return {
    team,
    order: { workOrderId: work.id },
    cwd: team.world.cwd,
    digest: stepOf(await work.wait(), 'make').artifacts![0]!.digest,
    attemptId: (await team.world.praxis.query({ type: 'logs', workOrderId: work.id })).logs[0]!.attemptId,
    materialDigest: event.materialDigest as string,
  };
}
type Readable = Awaited<ReturnType<typeof readable>>;
let shared: Promise<Readable> | undefined;

const reading = (expected: string, make: (found: Readable, caller: Caller) => Later<Request>): Row => ({
  expected,
  reads: true,
  async scene(team) {
    const found = await (shared ??= readable(team));
    return { ...found.order, request: (caller) => make(found, caller) };
  },
});
const asking = (expected: string, type: string, rest: (found: Readable) => Later<object> = () => ({})) =>
  reading(expected, async (found) => ({ query: { type, ...(await rest(found)) } as Query }));
const ofOrder = (type: string) =>
  asking(READ, type, ({ order }) => ({ ...order, ...(type === 'step' && { step: 'make' }) }));
const route = (
  expected: string,
  id: keyof typeof ROUTES,
  make?: (found: Readable, caller: Caller) => Later<object>,
) =>
  reading(expected, async (found, caller) => ({
    route: id,
    path: ROUTES[id].path,
    ...(await make?.(found, caller)),
  }));
const showing = (expected: string, make: (found: Readable) => Later<object>) =>
  route(expected, 'challenge', async (found) => ({ body: { command: await make(found) } }));
const credential = async ({ team }: Readable, { person }: Caller) => ({
  body: { credential: await person.passkey.get(team.nobody) },
});

const insights = insightQueries.map(({ shape }) => shape.type.value);
const QUERIES: Record<string, Row> = {
  ...Object.fromEntries(
    ['status', 'wait', 'why', 'inputs', 'history', 'logs', 'diff', ...insights].map((type) => [
      type,
      ofOrder(type),
    ]),
  ),
  material: asking(READ, 'material', ({ order, materialDigest }) => ({ ...order, materialDigest })),
  'material of the audit log': asking(OVERSEE, 'material', async ({ team }) => ({
    materialDigest: (await team.audit()).at(-1)!.materialDigest,
  })),
  list: asking(ANY_TOKEN, 'list', () => ({ filter: 'all' })),
  receipt: asking(ANY_TOKEN, 'receipt', () => ({ requestId: 'none' })),
  whoami: asking(ANY_TOKEN, 'whoami'),
  users: asking(READ_OWN, 'users'),
  tokens: asking(READ_OWN, 'tokens'),
  audit: asking(OVERSEE, 'audit'),
  gcPreview: asking(OVERSEE, 'gcPreview', () => ({ olderThanMs: 0 })),
  gcProgress: asking(OVERSEE, 'gcProgress'),
  probe: asking(USE_MACHINE, 'probe', () => ({ env: {}, credentials: {}, agents: [], thorough: false })),
  workflows: asking(USE_MACHINE, 'workflows', ({ cwd }) => ({ cwd })),
  prepare: asking(USE_MACHINE, 'prepare', ({ cwd }) => ({ cwd, document: GATE })),
};

const OTHER_ROUTES: Record<string, Row> = {
  capabilities: route(ANY_TOKEN, 'capabilities'),
  openApi: route(ANY_TOKEN, 'openApi'),
  challenge: showing(STEER, ({ order }) => ({ type: 'approve', ...order })),
  'challenge of a start': showing(USE_MACHINE, ({ team }) => unconfined(team)),
  'challenge of an invitation': showing(USE_MACHINE, () => ({
    type: 'user.invite',
    name: 'new',
    role: 'owner',
  })),
  'challenge of a new credential': showing(READ_OWN, () => ({ type: 'enroll' })),
  events: route(READ, 'events', ({ order }) => ({ path: `/events?workOrderId=${order.workOrderId}` })),
  'events of all': route(ANY_TOKEN, 'events'),
  artifact: route(ANY_TOKEN, 'artifact', ({ digest }) => ({ path: `/artifacts/${digest}` })),
  log: route(READ, 'log', ({ attemptId }) => ({ path: `/logs/${attemptId}` })),
  link: route(NO_AGENT, 'link', () => ({ body: {} })),
  verify: route(NO_AGENT, 'verify', credential),
  signInMethods: route(ANYONE, 'signInMethods'),
  attempt: route(ANYONE, 'attempt', () => ({ body: { type: 'passkey' } })),
  signIn: route(ANYONE, 'signIn', credential),
  oidcCallback: route(ANYONE, 'oidcCallback', async ({ team }) => {
    const { url } = await team.nobody.attempt({ type: 'oidc', returnTo: team.url });
    return { path: `/sign-in/callback${new URL(await logIn(url!, 'anyone')).search}` };
  }),
};

test('the table has a row for every command, query and route', () => {
  const named = (rows: object) => new Set(Object.keys(rows).map((name) => name.split(' ')[0]));
  const typesOf = ({ options }: typeof command | typeof query) =>
    new Set(options.map(({ shape }) => shape.type.value));
  expect(named({ ...ON_WORK, ...ON_INSTALLATION })).toEqual(typesOf(command));
  expect(named(QUERIES)).toEqual(typesOf(query));
  expect(named({ ...OTHER_ROUTES, command: ON_WORK, query: QUERIES })).toEqual(named(ROUTES));
});

test.for([
  ['commands on work', ON_WORK],
  ['commands on the installation', ON_INSTALLATION],
  ['queries and other routes', { ...QUERIES, ...OTHER_ROUTES }],
] as const)(
  '%s: each caller gets what the table says, and a refusal changes nothing',
  { timeout: 10 * MINUTE },
  async ([, rows]) => {
    const expected = Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, row.expected]));
    expect(await play(rows)).toEqual(expected);
  },
);
