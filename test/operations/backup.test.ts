import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backUp } from '../../src/host/backup/backup.ts';
import { Packer } from '../../src/host/backup/pack.ts';
import { restore } from '../../src/host/backup/restore.ts';
import { withoutLogins } from '../../src/host/backup/secrets.ts';
import { verifyHome } from '../../src/host/verify.ts';
import { refused, Team } from '../access/team.ts';
import { DUMMY_KEY, REAL_PROGRAMS, replies } from '../support/agent-programs.ts';
import { BIN, praxis, project, startProgram } from '../support/cli.ts';
import { codingWorld } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { DATABASE_PASSWORD } from '../support/postgres.ts';
import { eventually, gatesOf, git, PASSPHRASE } from '../support/world.ts';
import {
  contentsOf,
  emptyWorld,
  filesIn,
  killedAt,
  KINDS,
  PATIENT,
  release,
  storedWorld,
  textIn,
  worldOn,
} from './backup-rig.ts';

describe.for(KINDS)('on %s', PATIENT, (kind) => {
  test('F10: a killed backup leaves the home whole, and no folder that passes for a backup', async (context) => {
    const [world, other] = [await storedWorld(context, kind), await emptyWorld(context, kind)];
    const folder = join(world.root, 'backup');
    const before = await contentsOf(world);
    let unfinished = 0;
    for (let nth = 1; await killedAt(nth, { type: 'backup', home: world.home, folder }); nth++) {
      if (existsSync(join(folder, 'manifest.json'))) break;
      await refused(restore(other.praxis.home, folder), 'NOT_FOUND', 'never finished');
      unfinished++;
      rmSync(folder, { recursive: true });
    }
    expect(unfinished).toBeGreaterThan(3);
    expect(await contentsOf(world)).toEqual(before);
    expect((await restore(other.praxis.home, folder)).checked.workOrders).toBe(6);
  });

  test('it holds no secret, and a restore revives no token or code, yet the owner decides', async (context) => {
    const config = 'secrets: { FROM_CONFIG: { command: echo config-secret-1 } }\n';
    const world = await worldOn(context, kind, { config, git: true });
    git(world.cwd, 'remote', 'add', 'origin', 'https://me:remote-secret-2@forge.invalid/repo.git');
    git(world.cwd, 'config', 'http.extraHeader', 'Authorization: Bearer header-secret-3');
    await world.enroll();
    const secretOf = async (command: Parameters<typeof world.decide>[0]) =>
      (await world.decide(command)).secret!;
    const token = await secretOf({ type: 'token.create', name: 'ci', kind: 'SERVICE', role: 'operator' });
    const invitation = await secretOf({ type: 'user.invite', name: 'second', role: 'owner' });
    const recoveryCode = await secretOf({ type: 'user.recoveryCode' });
    await world.decide({ type: 'waive', unconfined: true });
    const steps = {
      use: { run: 'echo "$FROM_CONFIG $LENT" | tee "$PRAXIS_ARTIFACTS/a"', secrets: ['FROM_CONFIG', 'LENT'] },
      gate: { needs: 'use', approve: 'Go?' },
    };
    const { work, status } = await world.run(
      { workspace: 'branch', steps },
      { credentials: { LENT: 'lent-secret-4' } },
    );
    expect(gatesOf(status)).toEqual(['gate']);
    expect(readFileSync(join(status.workspace!.path, '.git/config'), 'utf8')).toMatch(/secret-2[^]*secret-3/);

    const folder = join(world.root, 'backup');
    await backUp(world.praxis.home, folder);
    const text = await textIn(folder);
    const ofHome = [world.praxis.home.operatorToken, world.praxis.home.agentToken].map((file) =>
      readFileSync(file, 'utf8'),
    );
    for (const secret of [
      ...ofHome,
      token,
      invitation,
      recoveryCode,
      PASSPHRASE,
      DATABASE_PASSWORD,
      '-secret-',
      'unconfined-by',
    ])
      expect(text).not.toContain(secret);
    expect(text).toContain('url = https://forge.invalid/repo.git');
    for (const name of ['', ...readdirSync(folder)])
      expect(statSync(join(folder, name)).mode & 0o077).toBe(0);

    const next = await emptyWorld(context, kind);
    expect((await restore(next.praxis.home, folder)).users.map(({ name }) => name)).toEqual([
      'owner',
      'second',
    ]);
    await next.praxis.capabilities();
    const team = new Team(next);
    for (const old of [token, ...ofHome])
      await refused(team.as(old).query({ type: 'whoami' }), 'UNAUTHENTICATED');
    for (const code of [invitation, recoveryCode])
      await refused(
        team.nobody.signIn({ type: 'invitation', code, newPassphrase: 'an intruder' }),
        'VERIFICATION_FAILED',
      );
    await refused(next.enroll('intruder'), 'VERIFICATION_FAILED');
    await release(next, next.praxis.work(work.id));
    expect(await next.approve(next.praxis.work(work.id))).toMatchObject({ disposition: 'COMPLETED' });
    expect((await team.audit()).map(({ action }) => action)).toContain('restore');
  });
});

test.for([
  ['\turl = https://0123456789abcdef@forge/r\r\n', '\turl = https://forge/r\r\n'],
  ['[url "HTTPS://a:p@ss@forge/"]\n', '[url "HTTPS://forge/"]\n'],
  ['\tproxy = socks5://a:b@proxy\n', '\tproxy = socks5://proxy\n'],
  ['\turl = ssh://git@forge/r\n\turl = git@forge:r\n', '\turl = ssh://git@forge/r\n\turl = git@forge:r\n'],
  ['\tHelper = "!echo \\\n password=x"\n\tbare = false\n', '\tbare = false\n'],
])("a clone's setting %j is saved as %j", ([config, saved]) => {
  expect(withoutLogins(config!)).toBe(saved);
});

// OpenCode goes on with a conversation only at the path that it began in.
describe.for(REAL_PROGRAMS.filter(({ name }) => name !== 'opencode'))('with $name', (agent) => {
  test(
    'a finished conversation goes on in a home at another path, and one not yet masked is left out',
    async (context) => {
      const leak = agent.shell(`echo unmasked-$((6 * 7))`);
      const script = replies({ text: 'The word is quince.' }, leak, { broken: 'stall' });
      const { world, model, cli } = await codingWorld(context, script, agent);
      const common = { agent: agent.name, model: agent.model };
      const steps = {
        first: { ...common, prompt: 'Choose a word.' },
        second: { ...common, needs: 'first', continue: 'first', prompt: 'Look around.' },
        third: { ...common, needs: 'second', continue: 'second', prompt: 'Use it.' },
      };
      const agents = agent.program.type === 'acp' ? { [agent.name]: { acp: agent.program.argv } } : undefined;
      world.write(
        'flow.json',
        JSON.stringify({ agents, accept: { by: 'checks', checks: { none: 'true' } }, steps }),
      );
      const { workOrderId: id } = JSON.parse((await cli(['run', 'flow.json', '--detach', '--json'])).stdout);
      await expect.poll(() => model.requests.length, { timeout: 120_000 }).toBe(3);
      await eventually(() =>
        execFileSync('grep', ['-rq', 'unmasked-42', join(world.home, 'runs', id, 'sessions')]),
      );
      const folder = join(world.root, 'backup');
      await backUp(world.praxis.home, folder);
      await world.kill();

      const next = await emptyWorld(context, 'SQLite');
      await restore(next.praxis.home, folder);
      const sessions = join(next.home, 'runs', id, 'sessions');
      const saved = Object.keys(filesIn(sessions)).map((name) => readFileSync(join(sessions, name), 'utf8'));
      expect(saved.join()).toMatch(/^(?![^]*unmasked)[^]*quince/);
      expect(await textIn(folder)).not.toContain(DUMMY_KEY);
      // This starts the coordinator, which then has the key.
      await cli(['list'], undefined, { PRAXIS_HOME: next.home });
      const { holds, disposition } = await release(next, next.praxis.work(id));
      expect(disposition, holds[0]?.message).toBe('COMPLETED');
      expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('quince');
    },
    PATIENT.timeout,
  );
});

test('steps that start while their workspace is copied are named', async (context) => {
  const world = await worldOn(context, 'SQLite', { separate: true });
  const again = { loop: { max: 100_000, until: 'false' }, steps: { write: { run: 'true' } } };
  const steps = {
    fill: { run: 'head -c 30000000 /dev/urandom > "$PRAXIS_SHARED/large"' },
    again: { needs: 'fill', ...again },
  };
  const work = await world.start({ steps });
  await world.reaches(work, 'fill', 'succeeded');
  let tries = 0;
  await eventually(async () => {
    const { ahead } = await backUp(world.praxis.home, join(world.root, `backup${tries++}`));
    expect(ahead).toEqual([
      {
        workOrderId: work.id,
        steps: expect.arrayContaining([expect.stringMatching(/^again\[\d+]\.write$/)]),
      },
    ]);
  });
  await world.praxis.command({ type: 'pause', workOrderId: work.id });
  await work.wait();
  expect((await backUp(world.praxis.home, join(world.root, 'quiet'))).ahead).toEqual([]);
});

test('a folder that a step swaps for a link while it is read leads the backup nowhere', () => {
  const { cwd } = project({
    'workspaces/w/inner/a': 'first',
    'workspaces/w/inner/b': 'own',
    'hidden/b': 'secret',
  });
  const inner = join(cwd, 'workspaces/w/inner');
  const read: string[] = [];
  for (const [kind, text] of new Packer(cwd).tree('workspaces/w')) {
    if (kind !== 'bytes') continue;
    if (read.push(atob(text)) > 1) continue;
    rmSync(inner, { recursive: true });
    symlinkSync(join(cwd, 'hidden'), inner);
  }
  expect(read).toEqual(['first']);
});

test('what a step has made too deep or too large to restore is left out by name', () => {
  const deep = `workspaces/w/${`${'d'.repeat(200)}/`.repeat(16)}file`;
  const { cwd } = project({
    [deep]: '',
    'workspaces/w/.git/config': '#'.repeat(2 ** 20 + 1),
    'workspaces/w/ok': '',
  });
  const packer = new Packer(cwd);
  const files = [...packer.tree('workspaces/w')].filter(([kind]) => kind === 'file');
  expect(files.map(([, path]) => path)).toEqual(['workspaces/w/ok']);
  expect(packer.leftOut).toEqual(['workspaces/w/.git/config', deep.slice(0, -'/file'.length)]);
});

test('a damaged home is still backed up, with a failure that names the damage, and comes back as it was', async (context) => {
  const [world, next] = [await storedWorld(context, 'SQLite'), await emptyWorld(context, 'SQLite')];
  world.damaged = next.damaged = true;
  rmSync(world.praxis.home.artifacts, { recursive: true });
  symlinkSync(world.cwd, join(world.home, 'logs', readdirSync(world.praxis.home.logs)[0]!, 'link'));
  const folder = join(world.root, 'backup');
  const named = /damaged already.*artifact note of build is missing[^]*link could not be read/;
  expect(await praxis(['backup', folder], world)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(named),
  });
  expect(await praxis(['restore', folder], next)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(named),
  });
  expect((await verifyHome(next.praxis.home, undefined)).problems).toHaveLength(1);
});

test('a wrong home or folder is named, and nothing is written', async (context) => {
  const [world, unused] = [await storedWorld(context, 'SQLite'), await emptyWorld(context, 'SQLite')];
  const { home } = world.praxis;
  world.write('file', 'mine');
  await refused(backUp(unused.praxis.home, join(world.cwd, 'new')), 'NOT_FOUND', 'nothing to back up');
  await refused(backUp(home, world.cwd), 'INVALID_INPUT', 'is not empty');
  await refused(backUp(home, join(world.cwd, 'file')), 'INVALID_INPUT', 'is a file');
  await refused(backUp(home, join(world.cwd, 'file', 'below')), 'UNAVAILABLE', 'No backup was made');
  await refused(
    backUp(home, join(home.workspaces, 'new')),
    'INVALID_INPUT',
    'lies in what is to be backed up',
  );
  expect(await praxis(['backup', ''], world)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Name a folder'),
  });
  expect(await praxis(['backup', 'new', '--url', 'http://127.0.0.1:1'], world)).toMatchObject({ code: 2 });
  expect([readdirSync(world.cwd), readdirSync(unused.home), existsSync(home.workspaces)]).toEqual([
    ['file'],
    [],
    false,
  ]);
});

test('a full disk is named, and leaves nothing behind', async (context) => {
  needs(context, 'tmpfs');
  const world = await storedWorld(context, 'SQLite');
  const logs = join(world.home, 'logs', readdirSync(world.praxis.home.logs)[0]!);
  writeFileSync(join(logs, 'large'), randomBytes(2 * 1024 * 1024));
  await backUp(world.praxis.home, join(world.root, 'backup'));
  const script = `mount -t tmpfs -o size=1m small . && cd "$PWD"
    "$@" backup copy; "$@" restore ../backup --home home; ls -A`;
  const unshare = ['--user', '--map-root-user', '--mount', 'sh', '-c', script, '-', process.execPath, BIN];
  expect(await startProgram('unshare', unshare, world).ended).toMatchObject({
    stdout: '',
    stderr: expect.stringMatching(
      /No backup was made.*no space left[^]*it needs 3 MiB, and its disk has 1 MiB free/,
    ),
  });
});
