import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportOrder } from '../../src/host/export.ts';
import { verifyHome } from '../../src/host/verify.ts';
import { readMission } from '../../src/import/finite-v1/read.ts';
import type { Command } from '../../src/index.ts';
import { command } from '../../src/protocol/commands.ts';
import { status as statusSchema } from '../../src/protocol/views.ts';
import { Team } from '../access/team.ts';
import { gc } from '../operations/gc-support.ts';
import { praxis } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { folderWith } from '../support/files.ts';
import { execute, query } from '../support/stores.ts';
import { holdsOf, refusal, World } from '../support/world.ts';
import {
  admit,
  canonical,
  COMMANDS,
  digest,
  dispatch,
  importing,
  Mission,
  settle,
  type Fields,
} from './finite-mission.ts';

const NAP = { steps: { nap: { wait: { for: '1ms' } } } };
const ACCOUNTS = {
  state: 'SUSPENDED',
  budget: '1000',
  spent: '28',
  reserved: '81',
  attempts: 4,
  unknownEffects: ['a3'],
  runs: [
    { runId: 'r1', lastTransition: 'COMPLETED', acceptance: 'ACCEPTED', spent: '28', reserved: '0' },
    { runId: 'r2', lastTransition: null, acceptance: null, spent: '0', reserved: '81' },
  ],
  events: 19,
  rejectedCommands: 1,
};

function journalOf(mission: Mission, harm = ''): Buffer {
  const folder = folderWith();
  const database = mission.journal(join(folder, 'mission.db'));
  database.exec(harm);
  database.close();
  return readFileSync(join(folder, 'mission.db'));
}

const json = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

test('a legacy mission keeps its assignment id, and its contract and journal bytes are unchanged', async () => {
  const world = await World.create();
  const cli = (...args: string[]) => praxis(args, world);
  const mission = new Mission('spring-mail.2');
  const workOrderId = 'spring-mail.2';
  const original = journalOf(mission);
  writeFileSync(join(world.cwd, 'mission.db'), original);
  const page = projectFile('docs/finite-v1.md');
  const printed: string[] = [];
  for (const [, line] of page.matchAll(/^praxis ([^#\n]*[^#\s])/gm)) {
    const { code, stdout } = await cli(...line!.replace('ID', workOrderId).split(' '));
    printed.push(`${code} ${stdout}`);
  }
  expect(printed).toEqual([
    expect.stringMatching(/^0 Imported the mission "spring-mail.2", with 19 events/),
    expect.stringMatching(
      /^0 .*imported\n.*1000 in its own unit: 28 spent, 81 reserved.*effect unknown: a3.*Unavailable +contract revision/s,
    ),
    expect.stringMatching(
      /^0 .*a3 settled as UNKNOWN\n.*retry was rejected: UNSAFE_RETRY\n.*a4 of o3 admitted/s,
    ),
    expect.stringMatching(/^0 Wrote the mission's original bytes/),
  ]);
  expect(readdirSync(world.cwd)).toEqual(['mission.db', 'original.db']);
  for (const name of readdirSync(world.cwd))
    expect(readFileSync(join(world.cwd, name)).equals(original)).toBe(true);

  world.moveClock(1000);
  expect(await gc(world)).toMatchObject({ archived: { count: 0 }, kept: { count: 0 } });
  await world.restart();
  const work = world.praxis.work(workOrderId);
  const unavailable = { spent: 'unavailable', reserved: 'unavailable' };
  expect(statusSchema.parse(await work.wait())).toMatchObject({
    workOrderId,
    disposition: null,
    contract: { contractId: 'newsletter', revision: null, digest: digest(mission.contract) },
    usage: { cost: unavailable, tokens: unavailable, elapsed: unavailable, attempts: { spent: '4' } },
    imported: { ...ACCOUNTS, original: { form: 'journal', sha256: hash('sha256', original) } },
  });
  const events = (await world.history(work)).map(({ event }) => event);
  expect(events).toEqual(mission.events.toSpliced(17, 0, ...mission.diagnostics));
});

test('conflicting mission and work-order aliases are rejected before persistence', async () => {
  const world = await World.create();
  const tables = ['roots', 'work_orders', 'documents', 'settings', 'receipts', 'audit'];
  const rows = () => tables.flatMap((table) => query(world.home, `SELECT * FROM ${table}`));
  const before = rows();
  const sound = importing(new Mission('m1'));
  for (const conflicting of [
    { ...sound, workOrderId: 'm2' },
    { ...sound, missionId: 'm1', workOrderId: 'M1' },
    { ...sound, missionId: 'm2', workOrderId: 'm1' },
    importing(new Mission('m1', COMMANDS, { workOrderId: 'm2' })),
  ])
    await expect(world.praxis.command(conflicting)).rejects.toMatchObject(
      refusal('INVALID_INPUT', /missionId.*"m1".*"(m2|M1)"/),
    );
  world.write('m1.json', JSON.stringify(new Mission('m1').export()));
  expect(await praxis(['import', 'finite-v1', 'm1.json', '--id', 'm2'], world)).toMatchObject({ code: 2 });
  expect(rows()).toEqual(before);
  expect(await world.praxis.command({ ...sound, missionId: 'm1', workOrderId: 'm1' })).toMatchObject({
    workOrderId: 'm1',
  });
});

test('it refuses every command, and cannot be had again with a fresh budget', async () => {
  const world = await World.create();
  await world.enroll();
  const workOrderId = 'm1';
  const twice = await Promise.all(
    [1, 2].map(() => world.praxis.command(importing(new Mission(workOrderId)))),
  );
  expect(twice.filter(({ message }) => message.includes('already'))).toHaveLength(1);
  const before = await world.praxis.work(workOrderId).status();
  const { definition, origin } = await world.prepared(NAP);
  const fields: Record<string, unknown> = {
    workOrderId,
    definition,
    folder: origin.folder,
    ...Object.fromEntries(['step', 'name', 'reason', 'value', 'note', 'agent'].map((name) => [name, 'a3'])),
    steps: ['a3'],
    applied: true,
    limits: { cost: '5' },
  };
  const commands = command.options
    .filter(({ shape }) => 'workOrderId' in shape && shape.type.value !== 'import')
    .map(({ shape }) => ({
      ...Object.fromEntries(Object.entries(fields).filter(([name]) => name in shape)),
      type: shape.type.value,
    })) as Command[];
  expect(commands.length).toBeGreaterThan(14);
  const { challengeId } = await world.praxis.challenge({ type: 'user.recoveryCode' });
  for (const given of commands) {
    const readOnly = refusal('WRONG_STATE', 'read-only');
    await expect(world.praxis.challenge(given), given.type).rejects.toMatchObject(readOnly);
    await expect(
      world.praxis.command(given, { proof: { challengeId, session: 'any' } }),
      given.type,
    ).rejects.toMatchObject(readOnly);
  }
  await expect(world.praxis.command({ type: 'resume', workOrderId })).rejects.toMatchObject(
    refusal('WRONG_STATE'),
  );
  await expect(world.praxis.command({ type: 'cancel', workOrderId: 'm1-1' })).rejects.toMatchObject(
    refusal('NOT_FOUND'),
  );
  await expect(
    world.praxis.command(importing(new Mission(workOrderId, [], { budget: '9999' }))),
  ).rejects.toMatchObject(refusal('WRONG_STATE', 'cannot be replaced'));
  const waiting = await world.run({ steps: { after: { wait: { workOrder: workOrderId } } } });
  expect(holdsOf(waiting.status)).toEqual(['STEP_FAILED after']);
  expect(waiting.status.holds[0]!.message).toContain('is an imported record');
  expect(await world.praxis.work(workOrderId).status()).toEqual(before);
});

test("a missionId is only text: no path, no child's id, and nothing that a terminal obeys", async () => {
  const team = await Team.create({});
  const { world } = team;
  const cli = async (...args: string[]) => praxis(args, world);
  const { work } = await world.run(NAP);
  for (const taken of [work.id, `${work.id}-1`, `${work.id}.a1`])
    await expect(world.praxis.command(importing(new Mission(taken)))).rejects.toMatchObject(
      refusal('WRONG_STATE', `belongs to the work order ${work.id}`),
    );
  const loud = '../../escaped/\u001b[2J|x\n# $(y)';
  const ids = ['m', 'm-1', '__proto__', loud];
  for (const id of ids) await world.praxis.command(importing(new Mission(id)));
  for (const id of ids) {
    expect((await world.praxis.work(id).status()).imported!.missionId).toBe(id);
    expect(await verifyHome(world.praxis.home, id)).toMatchObject({
      checked: { workOrders: 1 },
      problems: [],
    });
  }
  const scoped = team.as((await team.token({ onlyWorkOrder: 'm' })).token);
  await expect(scoped.work('m-1').status()).rejects.toMatchObject(refusal('FORBIDDEN'));
  expect((await scoped.query({ type: 'list', filter: 'all' })).workOrders).toMatchObject([
    { workOrderId: 'm' },
  ]);

  const { file } = await exportOrder({ type: 'export', home: world.home, cwd: world.cwd, workOrderId: loud });
  expect(file).toMatch(/\/project\/finite-v1-\w{12}\.json$/);
  expect(existsSync(join(world.root, '..', 'escaped'))).toBe(false);
  const [list, why, report, wait, logs] = await Promise.all([
    cli('list', '--state', 'imported'),
    ...['why', 'report', 'wait', 'logs'].map((verb) => cli(verb, loud)),
  ]);
  expect(list.stdout.trimEnd().split('\n').slice(1)).toEqual(
    ids.map(() => expect.stringMatching(/finite-v1 newsletter +imported +28 units/)),
  );
  expect(why!.stdout).toMatch(
    /can never run.*spent 28 and reserved 81.*unknown, and stay so: a3.*Unavailable/s,
  );
  expect(report!.stdout.match(/^#.*/gm)).toEqual(['# finite-v1 newsletter: imported', '## Runs']);
  expect(wait).toMatchObject({ code: 1, stdout: expect.stringContaining('can never run') });
  expect(logs).toMatchObject({ code: 1, stderr: expect.stringContaining('unavailable') });
  for (const { stdout, stderr } of [list, why!, report!, wait!, logs!])
    for (const text of ['\u001b', '$0']) expect(stdout + stderr).not.toContain(text);
});

test('a long history is paged and streamed whole, and verify finds what is changed in the store', async () => {
  const world = await World.create();
  const attempts = Array.from({ length: 400 }, (_, at) => `a${at}`);
  const commands = attempts.flatMap((id) => [
    admit('r', id, id, '9'.repeat(100)),
    dispatch(id),
    settle(id, 'CONFIRMED_APPLIED', '9'.repeat(100)),
  ]);
  await world.praxis.command(importing(new Mission('long', commands)));
  expect((await world.praxis.work('long').status()).imported!.spent).toBe(String(400n * (10n ** 100n - 1n)));
  const { entries } = JSON.parse((await praxis(['history', 'long', '--json'], world)).stdout);
  expect(entries.map(({ cursor }: { cursor: string }) => Number(cursor))).toEqual(
    Array.from({ length: 1201 }, (_, at) => at + 1),
  );
  const streamed = [];
  for await (const message of world.praxis.events('long', {
    cursor: '490',
    signal: new AbortController().signal,
  }))
    if ('entry' in message && streamed.push(message.entry) === 711) break;
  expect(streamed).toEqual(entries.slice(490));

  world.damaged = true;
  const problems = async () =>
    (await verifyHome(world.praxis.home, undefined)).problems.map(({ text }) => text);
  execute(
    world.home,
    `UPDATE work_orders SET view = replace(view, '"budget":"1000"', '"budget":"9"');
    UPDATE documents SET body = '[]' WHERE key = 'history:1:2'`,
  );
  expect(await problems()).toEqual([
    expect.stringContaining('view differs'),
    expect.stringContaining('history:1:2'),
  ]);
  execute(world.home, "UPDATE documents SET body = 'AAAA' || body WHERE key = 'original:1'");
  expect(await problems()).toEqual(['Its original bytes are missing or altered.']);
});

test('the command refuses a journal with rows still beside it, and what is no file', async () => {
  const world = await World.create();
  using _ = new Mission('live').journal(join(world.cwd, 'live.db'));
  for (const [file, message] of [
    ['live.db', 'VACUUM INTO'],
    ['absent.db', 'cannot be read'],
    ['.', 'is not a file'],
  ])
    expect(await praxis(['import', 'finite-v1', file!], world)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message!),
    });
});

describe('the reader', () => {
  const mission = new Mission('m1');
  const changed = (change: (exported: Fields) => unknown): Buffer => {
    const exported = mission.export();
    change(exported);
    return json(exported);
  };

  test('gives the same for a journal and for its export, however that was saved', () => {
    const expected = readMission(journalOf(mission));
    expect(expected.mission).toMatchObject(ACCOUNTS);
    const pretty = `\ufeff${JSON.stringify(mission.export(), null, 2).replaceAll('\n', '\r\n')}\r\n`;
    const utf16 = () => Buffer.from(pretty, 'utf16le');
    for (const bytes of [
      Buffer.from(canonical(mission.export())),
      Buffer.from(pretty),
      utf16(),
      utf16().swap16(),
    ]) {
      const original = { form: 'export', sha256: hash('sha256', bytes), size: bytes.length };
      expect(readMission(bytes)).toEqual({ ...expected, mission: { ...expected.mission, original } });
    }
  });

  test.for<[string, () => Buffer, string]>([
    [
      'an altered row',
      () => journalOf(mission, `UPDATE journal SET event = replace(event, '"25"', '"2"') WHERE seq = 9`),
      'Row 9 of the table "journal" does not match its digest',
    ],
    [
      'a missing row',
      () => journalOf(mission, 'DELETE FROM journal WHERE seq = 5'),
      'Row 5 of the table "journal" is missing',
    ],
    [
      'a broken link',
      () => journalOf(mission, "UPDATE journal SET previous = 'x' WHERE seq = 4"),
      'Row 4 of the table "journal" does not follow the row before',
    ],
    [
      'a row that is no JSON',
      () => journalOf(mission, "UPDATE journal SET event = '{' WHERE seq = 2"),
      'Row 2 of the table "journal" is not JSON',
    ],
    [
      'a key given twice',
      () =>
        journalOf(mission, `UPDATE journal SET event = '{"\\u0061t":"1",' || substr(event, 2) WHERE seq = 3`),
      'Row 3 of the table "journal" has the key "at" twice',
    ],
    [
      'an altered rejection',
      () => journalOf(mission, "UPDATE diagnostics SET record = replace(record, 'UNSAFE', 'SAFE')"),
      'Row 1 of the table "diagnostics" does not match',
    ],
    [
      'an altered contract',
      () => journalOf(mission, `UPDATE mission SET contract = replace(contract, '"1000"', '"2000"')`),
      'does not follow from the contract',
    ],
    ['a journal cut short', () => journalOf(mission).subarray(0, 20_000), 'cannot be read'],
    [
      'a view in place of a table',
      () => journalOf(mission, 'DROP TABLE journal; CREATE VIEW journal AS SELECT 1'),
      'no table "journal"',
    ],
    ['a handoff store', () => journalOf(mission, 'CREATE TABLE handoff_journal (seq)'), 'handoff-v1'],
    [
      'an altered export',
      () => changed(({ events }) => (events[8].command.actualCost = '2')),
      'does not match its digest',
    ],
    [
      'an export without a row',
      () => changed(({ events }) => events.splice(6, 1)),
      "Row 7 of the export's events has the sequence 8",
    ],
    [
      'an export that is cut off',
      () => Buffer.from(canonical(mission.export()).replace(/"sequence":"7".*/s, '')),
      "Row 7 of the export's events is not JSON",
    ],
    [
      'an export with a key given twice',
      () => Buffer.from(canonical(mission.export()).replace('"code":', '"code":"A","code":')),
      'Row 1 of the export\'s diagnostics has the key "code" twice',
    ],
    [
      'an export with another time',
      () => changed(({ events }) => (events[1].at = '5')),
      "Row 2 of the export's events does not agree",
    ],
    [
      'an unknown command',
      () => json(new Mission('m', [{ type: 'launch' }]).export()),
      "Row 1 of the export's events is not as finite-v1 has it (command.type",
    ],
    [
      'a fraction',
      () => changed(({ events }) => (events[2].command.action.payload.n = 0.5)),
      "Row 3 of the export's events has a number",
    ],
    ['a settlement of nothing', () => json(new Mission('m', [dispatch('a')]).export()), 'never admitted'],
    [
      'a cost above its reservation',
      () =>
        json(new Mission('m', [admit('r', 'o', 'a', '1'), settle('a', 'CONFIRMED_APPLIED', '2')]).export()),
      "Row 2 of the export's events settles a for more",
    ],
    ['an older edition', () => changed(({ contract }) => (contract.aiwsEdition = '0.3')), 'edition "0.3"'],
    ['a field that finite-v1 lacks', () => changed(({ contract }) => (contract.parentId = 'p')), 'parentId'],
    ['a NUL in the id', () => json(new Mission('a\0b').export()), 'NUL'],
    ['a sixth key', () => changed((exported) => (exported.workOrderId = 'm2')), 'does not have exactly'],
    ['deep nesting', () => Buffer.from(`{"a":${'['.repeat(1e6)}`), 'nested more than 64'],
    ['an empty file', () => Buffer.alloc(0), 'is empty'],
    ['other bytes', () => Buffer.from([0x1f, 0x8b, 8]), 'neither'],
  ])('refuses %s', ([, bytes, message]) => {
    expect(() => readMission(bytes())).toThrow(expect.objectContaining(refusal('INVALID_INPUT', message)));
  });
});
