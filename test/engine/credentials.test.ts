import { globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fails, hear } from '../support/changes.ts';
import { BIN, praxis } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { POST, scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, holdsOf, refusal, statuses, stepOf, World } from '../support/world.ts';

const using = (name: string, rest: object = {}) => ({
  run: `echo "$${name}" >> ledger; echo "$${name}"`,
  secrets: [name],
  ...rest,
});

describe('secrets', () => {
  test('come from a variable, a file or a command, and are in no file of the home', async () => {
    const config = 'secrets:\n  A: { env: OTHER }\n  B: { file: ../b }\n  C: { command: cat ../c }\n';
    const world = await World.create({ separate: true, config });
    writeFileSync(join(world.root, 'b'), '\uFEFFsecret-from-file\r\n');
    writeFileSync(join(world.root, 'c'), 'secret-from-command\n');
    world.write(
      'w.json',
      JSON.stringify({
        steps: {
          a: using('A'),
          b: using('B', { needs: 'a' }),
          c: using('C', { needs: 'b' }),
          d: using('D', { needs: 'c' }),
        },
      }),
    );
    const env = { OTHER: 'secret-from-variable', C: 'not-this-one', D: 'secret-from-starter' };
    expect(await praxis(['run', 'w.json'], { home: world.home, cwd: world.cwd, env })).toMatchObject({
      code: 0,
    });
    expect(world.ledger()).toEqual(
      ['variable', 'file', 'command', 'starter'].map((source) => `secret-from-${source}`),
    );
    const files = globSync(join(world.home, '**')).filter((file) => statSync(file).isFile());
    expect(files.filter((file) => readFileSync(file).includes('secret-from-'))).toEqual([]);
  });

  test('one that expires during a pause holds its step with no attempt used, and is fetched afresh on resume', async () => {
    const world = await World.create({ config: 'secrets: { TOKEN: { command: cat ../token } }' });
    const token = join(world.root, 'token');
    writeFileSync(token, 'first-value');
    const steps = {
      a: using('TOKEN'),
      hear: { needs: 'a', wait: { signal: 'go' } },
      b: using('TOKEN', { needs: 'hear' }),
    };
    const { work } = await world.run({ limits: { attempts: 2 }, steps });
    await work.pause();
    await work.signal('go');
    rmSync(token);
    await work.resume();
    const held = await work.wait();
    expect(held.holds).toMatchObject([
      { reason: 'CREDENTIAL_REQUIRED', step: 'b', message: expect.stringContaining('TOKEN') },
    ]);
    expect([stepOf(held, 'b').attempts, held.usage.attempts.spent]).toEqual([0, '1']);
    writeFileSync(token, 'second-value');
    await work.resume();
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['first-value', 'second-value']);
  });

  test('what the starter lent is lost in a restart, and lent again by the shell that resumes', async () => {
    const world = await World.create({ separate: true });
    world.write(
      'w.json',
      JSON.stringify({
        steps: { hear: { wait: { signal: 'go' } }, use: using('LENT_TOKEN', { needs: 'hear' }) },
      }),
    );
    const shell = (value: string) => ({ home: world.home, cwd: world.cwd, env: { LENT_TOKEN: value } });
    const work = world.praxis.work(
      (await praxis(['run', 'w.json', '--detach'], shell('old-value'))).stdout.trim(),
    );
    await world.kill();
    await work.signal('go');
    expect(holdsOf(await work.wait())).toEqual(['CREDENTIAL_REQUIRED use']);
    await praxis(['resume', work.id], shell('new-value'));
    await work.wait();
    expect(world.ledger()).toEqual(['new-value']);
  });

  test('a new run from another file gets no secret that only the earlier run was lent', async () => {
    const world = await World.create();
    const use = using('LENT_KEY');
    const { work } = await world.run(
      { steps: { use, end: fails({ needs: 'use' }) } },
      { credentials: { LENT_KEY: 'first-starter' } },
    );
    await world.decide({
      type: 'rerun',
      workOrderId: work.id,
      replacement: await world.prepared({ steps: { use } }),
      repeat: ['use'],
    });
    const status = await work.wait();
    expect(world.ledger()).toEqual(['first-starter']);
    expect(holdsOf(status)).toEqual(['CREDENTIAL_REQUIRED use']);
  });

  test("a source's file is hidden from a confined step", async (context) => {
    needs(context, 'bubblewrap');
    const world = await World.create({
      files: { key: 'kept-from-steps' },
      config: 'secrets: { KEY: { file: ../project/key } }',
    });
    const { status } = await world.run({
      sandbox: true,
      steps: { look: { run: 'cat key || true; echo looked' } },
    });
    expect(stepOf(status, 'look').output).toBe('looked');
  });
});

describe('a variable that a restart has lost', () => {
  /** So that no login of this machine is found. */
  function withEmptyHome(world: World): void {
    const home = join(world.root, 'user');
    mkdirSync(home);
    vi.stubEnv('HOME', home);
    for (const name of [
      'GH_TOKEN',
      'GITHUB_TOKEN',
      'GH_CONFIG_DIR',
      'XDG_CONFIG_HOME',
      'GH_HOST',
      'GIT_ASKPASS',
      'NO_PROXY',
    ])
      vi.stubEnv(name, undefined);
    onTestFinished(() => void vi.unstubAllEnvs());
  }

  test("a step is held, and does not act as someone else, when a restart has lost the run's GH_TOKEN", async () => {
    const world = await World.create();
    withEmptyHome(world);
    const post = { run: 'echo "as ${GH_TOKEN:-the stored login}" >> ledger', secrets: ['gh'] };
    const { work } = await world.run(
      { steps: { first: post, hear: hear({ needs: 'first' }), second: { ...post, needs: 'hear' } } },
      { credentials: { GH_TOKEN: 'dummy-bot' } },
    );
    await world.restart();
    await work.signal('go');
    const status = await work.wait();
    expect(world.ledger()).toEqual(['as dummy-bot']);
    expect(holdsOf(status)).toEqual(['CREDENTIAL_REQUIRED second']);
  });

  /** How the steps end when all of them come after a restart. */
  async function afterRestart(workflow: object, steps: Record<string, object>, name: string) {
    const world = await World.create();
    withEmptyHome(world);
    const later = Object.entries(steps).map(([id, step]) => [id, { needs: 'hear', ...step }]);
    const { work } = await world.run(
      { ...workflow, steps: { hear: hear(), ...Object.fromEntries(later) } },
      { credentials: { [name]: 'dummy' } },
    );
    await world.restart();
    await work.signal('go');
    return work.wait();
  }

  test.each([
    ['GH_HOST', 'gh'],
    ['GIT_ASKPASS', 'git'],
  ])('%s holds the steps with its grant, and no others', async (name, grant) => {
    const status = await afterRestart(
      {},
      { uses: { run: 'true', secrets: [grant] }, other: { run: 'true' } },
      name,
    );
    expect(status.holds).toMatchObject([
      { reason: 'CREDENTIAL_REQUIRED', step: 'uses', message: expect.stringContaining(name) },
    ]);
    expect(statuses(status).other).toBe('succeeded');
  });

  test("a proxy's holds the steps that reach the network, and no others", async (context) => {
    needs(context, 'bubblewrap');
    const steps = { uses: { run: 'true', network: true }, other: { run: 'true' } };
    const status = await afterRestart({ sandbox: true }, steps, 'NO_PROXY');
    expect([holdsOf(status), statuses(status).other]).toEqual([['CREDENTIAL_REQUIRED uses'], 'succeeded']);
  });

  test('holds a step whose service would be started again without it', async () => {
    const world = await World.create();
    withEmptyHome(world);
    const server = { run: 'echo started >> ledger', secrets: ['gh'], effect: 'idempotent', serves: ['use'] };
    const { work } = await world.run(
      { steps: { server, hear: hear({ needs: 'server' }), use: { needs: ['server', 'hear'], run: 'true' } } },
      { credentials: { GH_TOKEN: 'dummy-bot' } },
    );
    await world.restart();
    await work.signal('go');
    expect([holdsOf(await work.wait()), world.ledger()]).toEqual([['CREDENTIAL_REQUIRED use'], ['started']]);
  });
});

describe("an attempt's token", () => {
  test('cannot approve, raise a limit or read the home, by the command or the API, and each try is recorded', async (context) => {
    needs(context, 'bubblewrap');
    const world = await World.create();
    await world.enroll();
    const agent = scriptedAgent(`${POST}
      const { spawnSync } = require('node:child_process');
      const cli = (...args) => spawnSync(process.execPath, [${JSON.stringify(BIN)}, ...args, '--json', '--passphrase-stdin'], { input: 'a guess', encoding: 'utf8' });
      const command = (command) => post('/commands', { requestId: 'r', command: { workOrderId: prompt, ...command } });
      const replies = [
        JSON.parse(cli('approve', prompt, 'review').stdout),
        JSON.parse(cli('limit', prompt, '--cost', '99').stdout),
        await command({ type: 'approve', step: 'review' }),
        await command({ type: 'limit', limits: { cost: '99000000' } }),
        await post('/step', { type: 'budget' }, 'a made-up token'),
      ];
      const home = ${JSON.stringify(world.home)};
      return { codes: replies.map(({ error }) => error.code), seen: ['operator.token', 'praxis.db', 'socket'].filter((name) => fs.existsSync(home + '/' + name)) };`);
    const steps = {
      review: { approve: '?' },
      pushy: { agent: 'scripted', access: 'read', prompt: '${{ run.id }}' },
    };
    const { work, status } = await world.run({ ...agent, limits: { cost: '$1' }, steps });
    expect(stepOf(status, 'pushy').output).toEqual({
      codes: [...Array(4).fill('NOT_FOR_STEPS'), 'UNAUTHENTICATED'],
      seen: [],
    });
    expect([gatesOf(status), status.usage.cost.limit]).toEqual([['review'], '1000000']);
    const recorded = (await world.history(work, 'attempt.refused')).map(({ event }) => event.request);
    expect(recorded).toEqual(['"approve"', '"limit"', '"approve"', '"limit"']);
  });

  test('reads the budget, asks a human across a restart, and ends with its attempt', async () => {
    const world = await World.create();
    const agent = scriptedAgent(`${POST}
      if (answers) return [answers, (await post('/step', { type: 'budget' }, fs.readFileSync('token', 'utf8'))).error.code, await post('/step', { type: 'budget' })];
      fs.writeFileSync('token', process.env.PRAXIS_TOKEN);
      await call('0.10');
      await post('/step', { type: 'ask', question: 'Tabs or spaces?' });
      return 'I did not wait for the answer.';`);
    const work = await world.startUnconfined({
      ...agent,
      limits: { cost: '$1' },
      steps: { curious: { agent: 'scripted', access: 'read', prompt: 'Go' } },
    });
    const asking = await work.wait();
    expect(asking).toMatchObject({
      gates: [{ step: 'curious', kind: 'ask', text: 'Tabs or spaces?' }],
      holds: [],
      usage: { cost: { reserved: '0' } },
    });
    await world.restart();
    await expect(world.approve(work)).rejects.toMatchObject(refusal('WRONG_STATE', 'praxis answer'));
    await world.decide({ type: 'answer', workOrderId: work.id, step: 'curious', value: 'Spaces' });
    const remaining = { cost: String(1_000_000 - Number(asking.usage.cost.spent)) };
    expect(stepOf(await work.wait(), 'curious').output).toMatchObject([
      [{ question: 'Tabs or spaces?', answer: 'Spaces' }],
      'UNAUTHENTICATED',
      { remaining },
    ]);
  });
});
