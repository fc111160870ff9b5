import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runChore } from '../../src/client/chores.ts';
import { artifactPath } from '../../src/protocol/home.ts';
import { execute } from '../support/stores.ts';
import { stepOf, World } from '../support/world.ts';

/** A home with a snapshot, an artifact, a stale result, a closed child, a timer and an open gate. */
async function richHome() {
  const world = await World.create({
    files: { 'f.mjs': 'export default () => 1;', 'child.yaml': 'steps: { a: { run: "true" } }' },
  });
  const { work } = await world.run({
    steps: {
      long: { loop: { max: 400 }, steps: { one: { call: './f.mjs' } } },
      child: { workflow: 'child.yaml' },
      make: { run: 'echo notes > "$PRAXIS_ARTIFACTS/notes"', effect: 'none' },
      review: { needs: 'make', approve: '?', redo: 'make', timeout: '3d' },
    },
  });
  await world.decide({ type: 'reject', workOrderId: work.id, reason: 'again' });
  const status = await work.wait();
  await world.decide({
    type: 'invalidate',
    workOrderId: stepOf(status, 'child').childWorkOrderId!,
    reason: 'wrong',
  });
  const verify = () => runChore({ type: 'verify', home: world.home });
  return {
    world,
    work,
    verify,
    file: artifactPath(world.praxis.home, stepOf(status, 'make').artifacts![0]!.digest),
  };
}

describe('verify', () => {
  test('finds nothing in a sound home, and names each kind of damage', async () => {
    const { world, work, verify, file } = await richHome();
    expect(await verify()).toMatchObject({ checked: { workOrders: 2, files: 1 }, problems: [] });

    world.damaged = true;
    const damages: [table: string, sql: string, expected: RegExp][] = [
      [
        'journal',
        `UPDATE journal SET body = replace(body, 'succeeded', 'failed') WHERE seq = 7`,
        /^Row 7 of the journal .* is altered/,
      ],
      ['journal', 'DELETE FROM journal WHERE seq = 9', /^Row 9 of the journal .* is missing/],
      [
        'journal',
        'DELETE FROM journal WHERE seq = (SELECT max(seq) FROM journal)',
        /^Row \d+ of the journal .* is missing/,
      ],
      [
        'documents',
        `UPDATE documents SET body = replace(body, '"max":400', '"max":401')`,
        /stored plan \w+ is missing or altered/,
      ],
      [
        'results',
        `UPDATE results SET body = replace(body, '"output":1', '"output":2') WHERE body LIKE '%long[5].one%'`,
        /result of long\[5\].one differs/,
      ],
      ['results', `DELETE FROM results WHERE body LIKE '{"path":"make"%'`, /result of make is missing/],
      [
        'work_orders',
        `UPDATE work_orders SET view = replace(view, '"spent":"0"', '"spent":"5"') WHERE path = ''`,
        /differs from the journal in view.usage.spent/,
      ],
      [
        'documents',
        `UPDATE documents SET body = replace(body, 'Invalidate the', 'Keep the')`,
        /^What owner was shown for "invalidate" in row \d+ is missing or altered/,
      ],
      ['documents', `DELETE FROM documents WHERE body LIKE '{"title":"?"%'`, /shown for "reject"/],
      ['snapshots', `UPDATE snapshots SET body = substr(body, 1, 1)`, /snapshot at row \d+ differs/],
      ['roots', 'UPDATE roots SET due_at = NULL', /timer of review/],
    ];
    for (const [table, sql, expected] of damages) {
      execute(world.home, `CREATE TABLE kept AS SELECT * FROM ${table}; ${sql}`);
      expect((await verify()).problems, sql).toEqual([
        { workOrderId: work.id, text: expect.stringMatching(expected) },
      ]);
      execute(world.home, `DELETE FROM ${table}; INSERT INTO ${table} SELECT * FROM kept; DROP TABLE kept`);
    }

    chmodSync(file, 0o600);
    writeFileSync(file, 'forged');
    expect((await verify()).problems).toMatchObject([
      { text: expect.stringContaining('artifact notes of make is altered') },
    ]);
    rmSync(file);
    expect((await verify()).problems).toMatchObject([{ text: expect.stringContaining('is missing') }]);
  });

  test('names what is missing from the audit log', async () => {
    const world = await World.create();
    await world.enroll();
    await world.decide({ type: 'user.recoveryCode' });
    world.damaged = true;
    execute(world.home, `DELETE FROM audit WHERE no = 1; DELETE FROM documents`);
    expect((await runChore({ type: 'verify', home: world.home })).problems).toEqual([
      { text: expect.stringContaining('shown for "user.recoveryCode" in entry 2') },
      { text: 'Entry 1 of the audit log is missing.' },
    ]);
  });

  test('says so when the store is not a database', async () => {
    const world = await World.create({ separate: true, database: false });
    world.damaged = true;
    writeFileSync(world.praxis.home.database, 'not a database, but long enough to have a header');
    expect((await runChore({ type: 'verify', home: world.home })).problems).toMatchObject([
      { text: expect.stringContaining('cannot be read') },
    ]);
  });
});
