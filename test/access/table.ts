// Plays rows of expected outcomes against every kind of caller, on a real coordinator.

import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Command, Query } from '../../src/index.ts';
import type { ROUTES } from '../../src/protocol/routes.ts';
import { send, type Sending } from '../api/http.ts';
import { misfits } from '../api/openapi.ts';
import { startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { query } from '../support/stores.ts';
import { eventually, PASSPHRASE } from '../support/world.ts';
import { GATE, MINUTE, Team, whoIs, type Person } from './team.ts';

const LETTERS: Record<string, string> = {
  UNAUTHENTICATED: 'U',
  NOT_FOR_STEPS: 'S',
  FORBIDDEN: 'F',
  HUMAN_REQUIRED: 'H',
  NOT_FOUND: 'N',
};

export interface Caller extends Sending {
  tokenId?: string;
  /** Who it is, or else the owner, whose proof a program passes on. */
  person: Person;
  proof?: { session: string } | { passphrase: string };
}

export type Request =
  | { command: Command; proof?: object }
  | { query: Query }
  | { route: keyof typeof ROUTES; path: string; body?: object };

/** What a request is made on. It serves until a request has been allowed. */
interface Scene {
  workOrderId?: string;
  request(caller: Caller): Request | Promise<Request>;
}

export interface Row {
  expected: string;
  scene(team: Team): Scene | Promise<Scene>;
  /** Allowed, it leaves the scene as it was. */
  reads?: true;
  /** Allowed, it ends tokens or sessions. */
  signsOut?: true;
}

type Column = (workOrderId: string | undefined) => Promise<Partial<Caller>>;

/** An agent that gives its token away and then waits, so that the token stays good. */
async function runningStep(team: Team) {
  const { world } = team;
  const agent = scriptedAgent(`
    fs.appendFileSync('step', process.env.PRAXIS_SOCKET + '\\n' + process.env.PRAXIS_TOKEN + '\\n');
    await sleep(3_600_000);`);
  const steps = { stay: { agent: 'scripted', access: 'read', prompt: 'Stay.', maxCost: '$1' } };
  const start = {
    type: 'start',
    ...(await world.prepared({ ...agent, workspace: 'directory', steps })),
  } as const;
  const { workOrderId } = await team.owner.decide({ ...start, inputs: {}, unconfined: true });
  await eventually(() => expect(world.ledger('step')).toHaveLength(2));
  const [socket, token] = world.ledger('step');
  return { workOrderId: workOrderId!, socket: socket!, token: token! };
}

/** In the order of the letters in a row. */
async function columnsOf(team: Team, step: { socket: string; token: string }): Promise<Column[][]> {
  const { owner, world } = team;
  const elsewhere = (await team.run(world.praxis, GATE)).id;
  const proving =
    (column: Column): Column =>
    async (workOrderId) => {
      const caller = await column(workOrderId);
      return { ...caller, proof: { session: await (caller.person ?? owner).session() } };
    };
  const both = (column: Column) => [column, proving(column)];
  const home = (which: 'operator' | 'agent') => async () => ({ token: team.homeToken(which) });
  const human = (person: Person) => async () => {
    await person.signIn();
    return { person, token: person.token, tokenId: (await whoIs(person.praxis)).tokenId };
  };
  const link = async () => {
    const token = await team.follow(world.praxis);
    return { token, tokenId: (await whoIs(team.as(token))).tokenId };
  };
  const people = [];
  for (const role of ['viewer', 'operator', 'approver'] as const)
    people.push(await team.join(`the-${role}`, role));
  return [
    [
      async () => ({}),
      async () => ({ token: step.token }),
      async () => ({ token: step.token, at: step.socket }),
    ],
    [
      home('agent'),
      () => team.token({ kind: 'AGENT' }),
      async () => ({ token: team.homeToken('agent'), proof: { passphrase: PASSPHRASE } }),
    ],
    both(() => team.token({ role: 'viewer' })),
    both(() => team.token()),
    [
      ...both((workOrderId = elsewhere) => team.token({ onlyWorkOrder: workOrderId })),
      proving(() => team.token({ onlyWorkOrder: elsewhere })),
    ],
    [...both(home('operator')), link],
    ...[...people, owner].map((person) => both(human(person))),
  ];
}

/** All that is stored, but for the record of an agent's refusals. */
function storedState(home: string, stepOrderId: string): unknown {
  const sql = `SELECT
    (SELECT count(*) FROM journal WHERE root != (SELECT no FROM roots WHERE id = '${stepOrderId}')) AS journal,
    (SELECT count(*) FROM receipts) AS receipts,
    (SELECT count(*) FROM documents) AS documents,
    (SELECT count(*) FROM audit WHERE body NOT LIKE '% may not use %') AS audit,
    (SELECT string_agg(value, ',' ORDER BY name) FROM settings) AS settings`;
  return query(home, sql);
}

async function messageOf(team: Team, caller: Caller, request: Request) {
  if ('query' in request) return { route: 'query', path: '/queries', body: request.query };
  if (!('command' in request)) return request;
  const { command } = request;
  const { praxis } = team.world;
  // Another gets the challenge, so that the command itself is what meets the guard.
  const challenge =
    caller.proof &&
    (await praxis.challenge(command).catch(() => praxis.challenge({ type: 'user.recoveryCode' })));
  const proof = challenge && { challengeId: challenge.challengeId, ...caller.proof, ...request.proof };
  return { route: 'command', path: '/commands', body: { requestId: randomUUID(), command, proof } };
}

/** Gives each row's outcomes in the form of its `expected`. */
export async function play(rows: Record<string, Row>): Promise<Record<string, string>> {
  const port = await freePort();
  const { config } = await startProvider(`http://localhost:${port}`);
  const team = await Team.create({ git: true, config: `port: ${port}\n${config}` });
  const step = await runningStep(team);
  const columns = await columnsOf(team, step);
  const { home } = team.world;
  const callers = new Map<Column, { caller: Caller; since: number; workOrderId?: string }>();

  async function callerOf(column: Column, { workOrderId }: Scene): Promise<Caller> {
    const known = callers.get(column);
    const isScoped = columns[4]!.includes(column);
    if (known && Date.now() - known.since < 2 * MINUTE && (!isScoped || known.workOrderId === workOrderId))
      return known.caller;
    const caller = { at: team.url, person: team.owner, ...(await column(workOrderId)) };
    callers.set(column, { caller, since: Date.now(), workOrderId });
    return caller;
  }

  const outcomes: Record<string, string> = {};
  for (const [name, row] of Object.entries(rows)) {
    let scene: Scene | undefined;
    const letters = new Map<Column, string>();
    for (const column of columns.flat()) {
      scene ??= await row.scene(team);
      const caller = await callerOf(column, scene);
      const request = await scene.request(caller);
      const { route, path, body } = await messageOf(team, caller, request);
      const before = storedState(home, step.workOrderId);
      const { status, json, code, message } = await send(caller, path, body);
      const context = `${name}, caller ${letters.size + 1}`;
      expect(
        misfits(route, status!, json, 'query' in request ? request.query.type : undefined),
        context,
      ).toEqual([]);
      letters.set(column, status! < 400 ? 'Y' : (LETTERS[code!] ?? `(${code}: ${message})`));
      if (code) expect(storedState(home, step.workOrderId), context).toEqual(before);
      if (code || row.reads) continue;
      if (name === 'stop') await team.world.restart();
      else expect(storedState(home, step.workOrderId), context).not.toEqual(before);
      const workOrderId = json.workOrderId ?? scene.workOrderId;
      if (workOrderId && name !== 'schedule') await team.world.praxis.work(workOrderId).wait();
      scene = undefined;
      if (!row.signsOut) continue;
      callers.clear();
      await team.owner.signIn();
    }
    outcomes[name] = columns.map((group) => group.map((column) => letters.get(column)).join('')).join(' ');
  }
  return outcomes;
}
