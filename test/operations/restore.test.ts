import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backUp } from '../../src/host/backup/backup.ts';
import { restore } from '../../src/host/backup/restore.ts';
import { startHost } from '../../src/host/host.ts';
import { verifyHome } from '../../src/host/verify.ts';
import { runChore } from '../../src/client/chores.ts';
import { homeLayout } from '../../src/protocol/home.ts';
import { refused } from '../access/team.ts';
import { importing, Mission } from '../import/finite-mission.ts';
import { praxis } from '../support/cli.ts';
import { eventually, git, PASSPHRASE, stepOf } from '../support/world.ts';
import {
  contentsOf,
  emptyWorld,
  filesIn,
  forge,
  killedAt,
  KINDS,
  PATIENT,
  release,
  storedWorld,
  worldOn,
} from './backup-rig.ts';
import { gc, making } from './gc-support.ts';

describe.for(KINDS)('on %s', PATIENT, (kind) => {
  test('F15: a backup older than an effect is held until a human reconciles it', async (context) => {
    const world = await worldOn(context, kind);
    await world.enroll();
    const work = await world.start({
      steps: {
        build: { run: 'echo build >> ledger' },
        go: { needs: 'build', wait: { signal: 'go' } },
        pay: { needs: 'go', run: 'echo pay >> ledger; echo receipt-7', maxCost: '$2' },
        hold: { needs: 'pay', wait: { signal: 'later' } },
        ship: {
          needs: ['pay', 'hold'],
          run: 'echo "ship $R" >> ledger',
          env: { R: '${{ steps.pay.output }}' },
        },
      },
    });
    await world.reaches(work, 'go', 'waiting');
    const folder = join(world.root, 'backup');
    const { digest } = JSON.parse((await praxis(['backup', folder, '--json'], world)).stdout);
    await world.praxis.command({ type: 'signal', workOrderId: work.id, name: 'go' });
    await world.reaches(work, 'pay', 'succeeded');

    const next = await emptyWorld(context, kind);
    const restored = await praxis(['restore', folder, '--digest', digest], next);
    expect(restored).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(`owner \\(owner\\)[^]*Held[^]*${work.id}`),
    });
    const again = next.praxis.work(work.id);
    for (const name of ['go', 'later'])
      await next.praxis.command({ type: 'signal', workOrderId: work.id, name });
    await next.praxis.command({ type: 'resume', workOrderId: work.id }).catch(() => {});
    await next.kill();
    expect((await again.wait()).holds).toMatchObject([{ reason: 'RESTORED' }]);
    const unproven = {
      type: 'reconcile',
      workOrderId: work.id,
      steps: [],
      applied: false,
      note: 'x',
    } as const;
    await refused(next.praxis.command({ ...unproven, steps: [] }), 'HUMAN_REQUIRED');
    expect(world.ledger()).toEqual(['build', 'pay']);

    for (const words of ['pay --applied --output receipt-7', '--not-applied --spent 2']) {
      const args = ['reconcile', work.id, ...words.split(' '), '--note', 'Seen.', '--passphrase-stdin'];
      expect(await praxis(args, { home: next.home, stdin: PASSPHRASE })).toMatchObject({ code: 0 });
    }
    expect(await again.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '2000000' } },
    });
    expect(world.ledger()).toEqual(['build', 'pay', 'ship receipt-7']);
  });

  test('F10: no coordinator starts on a killed restore, and running it again completes it', async (context) => {
    const source = await storedWorld(context, 'SQLite');
    const folder = join(source.root, 'backup');
    await backUp(source.praxis.home, folder);
    const { rows } = await contentsOf(source);
    let cutShort = 0;
    for (let nth = 1, killed = true; killed; nth++) {
      const world = await emptyWorld(context, kind);
      killed = await killedAt(nth, { type: 'restore', home: world.home, folder });
      if (existsSync(world.praxis.home.restoring)) {
        cutShort++;
        await refused(startHost(world.home), 'WRONG_STATE', 'run it again: praxis restore');
        await restore(world.praxis.home, folder);
      }
      expect((await contentsOf(world)).rows).toHaveLength(rows.length + 2);
      expect(filesIn(world.praxis.home.logs)).toEqual(filesIn(source.praxis.home.logs));
    }
    expect(cutShort).toBeGreaterThan(6);
  });

  test('only an empty home is restored into', async (context) => {
    const [used, world] = [await storedWorld(context, kind), await emptyWorld(context, kind)];
    const { home } = world.praxis;
    const folder = join(used.root, 'backup');
    await backUp(used.praxis.home, folder);
    const before = await contentsOf(used);
    await refused(restore(used.praxis.home, folder), 'WRONG_STATE', 'is not empty');
    mkdirSync(used.praxis.home.restoring);
    await refused(restore(used.praxis.home, folder), 'WRONG_STATE', 'is not empty');
    rmSync(used.praxis.home.restoring, { recursive: true });
    expect(await contentsOf(used)).toEqual(before);
    if (kind === 'PostgreSQL') {
      const sharing = await emptyWorld(context, 'SQLite');
      cpSync(used.praxis.home.config, sharing.praxis.home.config);
      await expect(restore(sharing.praxis.home, folder)).rejects.toThrow('belongs to another home');
    }

    const host = await startHost(world.home);
    await refused(restore(home, folder), 'ALREADY_RUNNING', 'praxis stop');
    await host.stop(false);
    mkdirSync(join(home.workspaces, 'unsaved'), { recursive: true });
    await refused(restore(home, folder), 'WRONG_STATE', 'workspaces/');
    rmSync(join(home.workspaces, 'unsaved'), { recursive: true });
    expect((await restore(home, folder)).epoch).toBeGreaterThan(1_000_000);
  });
});

test.for([KINDS, KINDS.toReversed()])(
  'a backup taken under load on %s restores on %s, verifies, and finishes with no effect repeated',
  async ([from, to], context) => {
    const [RUNS, STEPS] = [12, 40];
    const effect = `import { appendFileSync } from 'node:fs';
      export default async ({ ledger, name }) => {
        await new Promise((done) => setTimeout(done, 40));
        appendFileSync(ledger, name + '\\n');
        return name.repeat(name.endsWith(' s3') ? 20000 : 1);
      };`;
    const world = await worldOn(context, from!, { separate: true, files: { 'effect.mjs': effect } });
    await world.enroll();
    const paths = Array.from({ length: STEPS }, (_, at) => `s${at}`);
    const stepAt = (path: string, at: number) => ({
      needs: paths.slice(Math.max(0, at - 1), at),
      call: './effect.mjs#default',
      with: { ledger: join(world.cwd, 'ledger'), name: `\${{ inputs.run }} ${path}` },
    });
    const steps = Object.fromEntries(paths.map((path, at) => [path, stepAt(path, at)]));
    // However slow the backup, no run is over before it, and the coordinator never rests.
    const last = { needs: paths.at(-1), wait: { signal: 'end' } };
    const workflow = { inputs: { run: { type: 'string' } }, steps: { ...steps, last } };
    const noise = await world.start({
      steps: {
        again: { loop: { max: 100_000, until: 'false' }, steps: { a: { run: 'true', effect: 'none' } } },
      },
    });
    const works = await Promise.all(
      Array.from({ length: RUNS }, (_, run) => world.start(workflow, { inputs: { run: `r${run}` } })),
    );
    await eventually(() => expect(world.ledger().length).toBeGreaterThan(5 * RUNS));
    const folder = join(world.root, 'backup');
    expect(await backUp(world.praxis.home, folder)).toMatchObject({ problems: [], leftOut: [] });
    await world.praxis.stop({ force: true });

    const next = await emptyWorld(context, to!);
    const { held } = await runChore({ type: 'restore', home: next.home, folder });
    expect(held).toHaveLength(RUNS + 1);
    expect((await verifyHome(next.praxis.home, undefined)).problems).toEqual([]);
    const happened = world.ledger();
    await next.praxis.command({ type: 'cancel', workOrderId: noise.id });
    let uncertain = 0;
    const reconciled = [];
    for (const [run, { id }] of works.entries()) {
      const work = next.praxis.work(id);
      const status = await work.wait();
      expect(status.holds.map(({ reason }) => reason)).toContain('RESTORED');
      const unknown = status.holds
        .filter(({ reason }) => reason === 'UNKNOWN_EFFECT')
        .map(({ step }) => step!);
      uncertain += unknown.length;
      const isApplied = (path: string) => happened.includes(`r${run} ${path}`);
      const applied = paths.filter((path) => isApplied(path) && stepOf(status, path).status !== 'succeeded');
      for (const named of [applied, unknown.filter((path) => !isApplied(path))].filter(
        ({ length }) => length > 0,
      ))
        await next.decide({
          type: 'reconcile',
          workOrderId: id,
          steps: named,
          applied: named === applied,
          note: 'By the ledger.',
        });
      reconciled.push(work);
    }
    expect(uncertain).toBeGreaterThan(0);
    expect(world.ledger()).toEqual(happened);
    for (const work of reconciled) {
      await next.praxis.command({ type: 'signal', workOrderId: work.id, name: 'end' });
      await next.decide({
        type: 'reconcile',
        workOrderId: work.id,
        steps: [],
        applied: false,
        note: 'No more.',
      });
    }
    for (const work of reconciled) expect(await work.wait()).toMatchObject({ disposition: 'COMPLETED' });
    const once = works.flatMap((_, run) => paths.map((path) => `r${run} ${path}`));
    expect(world.ledger().sort()).toEqual(once.sort());
  },
);

test('a private clone comes back at another path with its unsaved work, and the run goes on in it', async (context) => {
  const world = await worldOn(context, 'SQLite', { git: true, files: { '.gitignore': 'odd/\n' } });
  const write = `echo committed > a; git add a; git commit -qm A; echo unsaved > b; echo shared > "$PRAXIS_SHARED/s"
    mkdir -p odd/empty; cd odd; printf '#!/bin/sh\\necho ran' > tool; chmod +x tool; touch -t 200101010000 tool
    ln -s "$PWD/tool" inward; ln -s /nowhere outward; mkfifo pipe
    echo lines > "$(printf 'two\\nlines ü')"; echo bytes > "$(printf '\\377')" || true; seq 400000`;
  const read = `cat a b "$PRAXIS_SHARED/s" odd/two* odd/"$(printf '\\377')"; odd/inward; wc -l < "$BIG"; git log -1 --format=%s`;
  const { work, status } = await world.run({
    workspace: 'branch',
    steps: {
      write: { run: write },
      gate: { needs: 'write', approve: 'Go?' },
      read: { needs: ['write', 'gate'], run: read, env: { BIG: '${{ steps.write.outputFile }}' } },
    },
  });
  const logs = world.praxis.home.logs;
  const kept = filesIn(logs);
  writeFileSync(join(logs, work.id, `${work.id}.a9.log`), 'of an attempt after the backup began');
  const folder = join(world.root, 'backup');
  await backUp(world.praxis.home, folder);
  execFileSync('rm', ['-r', status.workspace!.path]);

  const next = await emptyWorld(context, 'SQLite');
  await restore(next.praxis.home, folder);
  const clone = join(next.home, 'workspaces', work.id);
  expect(filesIn(next.praxis.home.logs)).toEqual(kept);
  expect((await contentsOf(next)).rows.join()).not.toContain(world.praxis.home.workspaces);
  expect(['inward', 'outward'].map((name) => readlinkSync(join(clone, 'odd', name)))).toEqual([
    join(clone, 'odd/tool'),
    '/nowhere',
  ]);
  expect([
    statSync(join(clone, 'odd/tool')).mtime.getFullYear(),
    readdirSync(join(clone, 'odd/empty')),
  ]).toEqual([2001, []]);
  await release(next, next.praxis.work(work.id));
  const end = await next.approve(next.praxis.work(work.id));
  expect(stepOf(end, 'read').output).toMatch(/^committed\nunsaved\nshared\nlines\nbytes\nran\n *399999\nA$/);
  expect(git(world.cwd, 'show', `praxis/${work.id}:b`)).toBe('unsaved');
});

test('archived work and an imported mission move to the other store', async (context) => {
  const [world, next] = [await worldOn(context, 'SQLite'), await emptyWorld(context, 'PostgreSQL')];
  const { work } = await world.run({ steps: { only: making('notes') } });
  expect((await gc(world)).archived.ids).toEqual([work.id]);
  await world.praxis.command(importing(new Mission('spring-mail.2')));
  await backUp(world.praxis.home, join(world.root, 'backup'));
  expect(await restore(next.praxis.home, join(world.root, 'backup'))).toMatchObject({
    checked: { workOrders: 2 },
    held: [],
  });
  for (const id of [work.id, 'spring-mail.2'])
    expect(await next.praxis.work(id).status()).toEqual(await world.praxis.work(id).status());
});

test('undelivered notices are sent under their ids, new ones have new ids, and no timer or tick passes the hold', async (context) => {
  const source = await storedWorld(context, 'SQLite');
  const notify = (file: string): string =>
    `notify: { command: 'cat >> ${file}; echo >> ${file}; test -e ${file}.open' }\n`;
  const [before, after] = [join(source.cwd, 'before'), join(source.cwd, 'after')];
  const noticesIn = (name: string) =>
    source
      .ledger(name)
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const [stored, folder] = [join(source.root, 'stored'), join(source.root, 'backup')];
  await backUp(source.praxis.home, stored);

  const first = await emptyWorld(context, 'SQLite', notify(before));
  const { held } = await restore(first.praxis.home, stored);
  await first.praxis.capabilities();
  const toldOf = (name: string) =>
    new Set(
      noticesIn(name)
        .filter(({ hold }) => hold?.reason === 'RESTORED')
        .map(({ id }) => id),
    );
  await eventually(() => expect(toldOf('before').size).toBe(held.length));
  await backUp(first.praxis.home, folder);
  const named = (name: string) => first.praxis.work(held.find((order) => order.name === name)!.workOrderId);
  for (const name of ['timer', 'scheduled']) expect((await named(name).wait()).state).toBe('OPEN');
  await release(first, named('timer'));
  await first.decide({
    type: 'reconcile',
    workOrderId: named('scheduled').id,
    steps: [],
    applied: false,
    note: 'None.',
  });
  expect((await named('scheduled').status()).schedule!.nextAt).toBeGreaterThan(Date.now());
  expect(await first.history(named('scheduled'), 'attempt.started')).toEqual([]);

  writeFileSync(`${after}.open`, '');
  const second = await emptyWorld(context, 'SQLite', notify(after));
  await restore(second.praxis.home, folder);
  await release(second, second.praxis.work(named('timer').id));
  const endIn = (name: string) => noticesIn(name).find(({ type }) => type === 'end')!.id;
  await eventually(() => expect(endIn('after')).not.toBe(endIn('before')));
  expect(toldOf('after')).toEqual(toldOf('before'));
});

describe('a backup that', () => {
  type Harm = (folder: string, outside: string) => unknown;
  const editing =
    (change: (text: string) => string): Harm =>
    (folder) => {
      const file = join(folder, 'manifest.json');
      writeFileSync(file, change(readFileSync(file, 'utf8')));
    };
  const adding =
    (entries: (outside: string) => unknown[]): Harm =>
    (folder, outside) =>
      forge(folder, 'files', (lines) => [...lines, ...entries(outside)]);
  const withRows =
    (change: (lines: unknown[][]) => unknown[]): Harm =>
    (folder) =>
      forge(folder, 'rows', change);
  const file = (path: string) => ['file', path, 0o644, 0];
  const flip: Harm = (folder) => {
    const bytes = readFileSync(join(folder, 'rows.jsonl.zst'));
    bytes[100]! ^= 1;
    writeFileSync(join(folder, 'rows.jsonl.zst'), bytes);
  };

  test.for<[string, Harm, RegExp]>([
    ['is not there', (folder) => rmSync(folder, { recursive: true }), /There is no folder/],
    ['lacks a part', (folder) => rmSync(join(folder, 'work.jsonl.zst')), /work.jsonl.zst is missing/],
    [
      'is cut short',
      (folder) => truncateSync(join(folder, 'files.jsonl.zst'), 50),
      /files.jsonl.zst has 50 bytes/,
    ],
    ['has one bit flipped', flip, /rows.jsonl.zst is altered/],
    ['has half a manifest', editing((text) => text.slice(0, 200)), /manifest.json is not JSON/],
    ['has a wrong field', editing((text) => text.replace('"epoch": ', '"epoch": -')), /epoch is wrong/],
    [
      'is of another format',
      editing((text) => text.replace('snapshot/1', 'snapshot/2')),
      /format aiws-engine-snapshot\/2/,
    ],
    ['is from a newer release', editing((text) => text.replace('"storeFormat": ', '$&9')), /upgrade Praxis/],
    [
      'unpacks to more than it says',
      editing((text) => text.replaceAll(/(?<="unpackedBytes": )\d+/g, '9')),
      /longer than the manifest says/,
    ],
    [
      'leads upwards',
      adding(() => [file('logs/../../../../project/x')]),
      /logs\/\.\..* has no place in a home/,
    ],
    ['has a whole path', adding((outside) => [file(`${outside}/x`)]), /has no place in a home/],
    ['has dots in disguise', adding(() => [file('logs/\u012e\u012e/config.yaml')]), /has no place in a home/],
    ['brings a config', adding(() => [file('config.yaml')]), /"config.yaml" has no place in a home/],
    [
      'links a log elsewhere',
      adding((outside) => [['link', 'logs/a/a.a1.log', outside]]),
      /may not be a link/,
    ],
    [
      'writes below a link',
      adding((outside) => [['link', 'workspaces/a/b', outside], file('workspaces/a/b/x')]),
      /used as a folder/,
    ],
    [
      'writes through a link',
      adding((outside) => [['link', 'workspaces/a/b', `${outside}/x`], file('workspaces/a/b')]),
      /comes twice/,
    ],
    [
      'has a set-user-id file',
      adding(() => [['file', 'workspaces/a/b', 0o4755, 0]]),
      /no file, folder or link/,
    ],
    ['lacks an artifact', (folder) => forge(folder, 'files', () => []), /does not verify.*artifact note/],
    [
      'lacks a journal row',
      withRows((lines) =>
        lines.toSpliced(
          lines.findLastIndex(([table]) => table === 'journal'),
          1,
        ),
      ),
      /Row \d+ .* is missing/,
    ],
    [
      'has an unknown table',
      withRows((lines) => [...lines, ['audit; DROP TABLE roots', {}]]),
      /no table "audit; DROP/,
    ],
    [
      'has an unknown column',
      withRows((lines) => [...lines, ['outbox', { id: 'a', body: 'b', more: 1 }]]),
      /rows cannot be loaded.*more/,
    ],
    [
      'sets its own epoch',
      withRows((lines) => [...lines, ['coordinator', { epoch: 0 }]]),
      /no table "coordinator"/,
    ],
  ])('%s is named, and changes nothing', async ([, harm, message], context) => {
    const source = await storedWorld(context, 'SQLite');
    const folder = join(source.root, 'backup');
    await backUp(source.praxis.home, folder);
    await harm(folder, source.cwd);
    await expect(restore(homeLayout(join(source.root, 'new')), folder)).rejects.toThrow(message);
    expect([existsSync(join(source.root, 'new')), readdirSync(source.cwd)]).toEqual([false, []]);
  });

  test('was forged with a manifest to match is refused by its digest, which other line endings do not change', async (context) => {
    const [source, world] = [await storedWorld(context, 'SQLite'), await emptyWorld(context, 'PostgreSQL')];
    const [folder, forged] = [join(source.root, 'backup'), join(source.root, 'forged')];
    const { digest } = await backUp(source.praxis.home, folder);
    cpSync(folder, forged, { recursive: true });
    await forge(forged, 'rows', (lines) => lines.filter(([table]) => table !== 'settings'));
    await refused(
      restore(world.praxis.home, forged, digest),
      'INVALID_INPUT',
      'not the backup with that digest',
    );
    await forge(forged, 'rows', (lines) => lines.filter(([table]) => table !== 'documents'));
    await refused(restore(world.praxis.home, forged), 'INVALID_INPUT', 'damaged');
    expect(await contentsOf(world)).toEqual({ format: undefined, rows: [] });
    editing((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)(folder, '');
    expect(await restore(world.praxis.home, folder, digest)).toMatchObject({ digest });
  });
});
