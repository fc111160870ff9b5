// What a later run may take from earlier ones, and what it must not do again.

import { describe, expect, test } from 'vitest';
import type { Work } from '../../src/index.ts';
import { change, fails, hear, post, say } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, git, holdsOf, refusal, statuses, stepOf, World } from '../support/world.ts';

const writer = scriptedAgent(`fs.writeFileSync('written', 'x'); return 'done';`);
const ONCE = { loop: { max: 3, until: 'true' } };

async function rerun(
  world: World,
  work: Work,
  reuse: boolean,
  file?: object,
  inputs?: Record<string, string>,
) {
  const replacement = file && (await world.prepared(file));
  const command = { type: 'rerun', workOrderId: work.id, reuse, inputs, replacement } as const;
  await world.praxis.command(command).catch((error) => {
    if (error.code !== 'HUMAN_REQUIRED') throw error;
    return world.decide(command);
  });
  return work.wait();
}

describe('reuse', () => {
  test('a result is not reused past a later run in which what it needs ran again', async () => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        build: { run: `echo ${word} > built`, effect: 'workspace' },
        check: { needs: 'build', run: 'grep good built', effect: 'none', onFailure: 'fail' },
        ready: fails({ needs: 'check', run: 'test -e ready' }),
        ship: { needs: 'ready', run: 'cat built >> ledger' },
      },
    });
    const { work } = await world.run(version('good'));
    world.write('ready', '');
    expect(statuses(await rerun(world, work, true, version('bad')))).toMatchObject({ check: 'failed' });
    const after = await rerun(world, work, true);
    expect([statuses(after).check, after.disposition, world.ledger()]).toEqual(['failed', null, []]);
  });

  test('nor if that run ended before it came to the result', async () => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        build: { run: `echo ${word} > built`, effect: 'workspace' },
        hear: hear({ needs: 'build' }),
        check: { needs: 'hear', run: 'cat built >> ledger', effect: 'none' },
        end: fails({ needs: 'check' }),
      },
    });
    const { work } = await world.run(version('old'));
    await work.signal('go');
    await work.wait();
    await rerun(world, work, true, version('new'));
    await work.cancel('hear');
    await work.wait();
    await rerun(world, work, true);
    await work.signal('go');
    expect(stepOf(await work.wait(), 'build').attempts).toBe(0);
    expect(world.ledger()).toEqual(['old', 'new']);
  });

  test('a result is not reused from a run that had another clone', async () => {
    const world = await World.create({ git: true });
    const { work } = await world.run({
      workspace: 'branch',
      inputs: { stop: { type: 'string', default: 'late' } },
      steps: {
        early: fails({ if: "inputs.stop == 'early'" }),
        write: {
          needs: 'early',
          join: 'always',
          if: "inputs.stop != 'early'",
          run: 'echo x > made',
          effect: 'workspace',
        },
        late: fails({ needs: 'write', if: "inputs.stop == 'late'" }),
      },
    });
    await rerun(world, work, false, undefined, { stop: 'early' });
    const after = await rerun(world, work, true, undefined, { stop: 'never' });
    expect([after.disposition, statuses(after).write]).toEqual(['COMPLETED', 'succeeded']);
    expect(git(world.cwd, 'ls-tree', '--name-only', `praxis/${work.id}-r2`)).toBe('made');
  });

  test("an agent's work in a reused clone needs a human, though the new file has no agent", async () => {
    const world = await World.create({ git: true });
    const work = await world.startUnconfined({
      ...writer,
      workspace: 'branch',
      steps: { code: { agent: 'scripted', prompt: 'Go' }, end: fails({ needs: 'code' }) },
    });
    await work.wait();
    const file = { workspace: 'branch', steps: { end: say('x') } };
    await expect(rerun(world, work, true, file)).rejects.toMatchObject(
      refusal('CONTRACT_CHANGED', 'accept: { by: human }'),
    );
    const after = await rerun(world, work, true, { ...file, accept: { by: 'human' } });
    expect(git(world.cwd, 'ls-tree', '--name-only', `praxis/${work.id}`)).toBe('written');
    expect([after.disposition, gatesOf(after)]).toEqual([null, ['@accept']]);
  });

  test('a result is not reused past a run that executed it again inside a branch that was then redone', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        make: {
          steps: {
            hear: hear(),
            build: {
              needs: 'hear',
              run: 'echo "good$F" > built',
              env: { F: '${{ feedback }}' },
              effect: 'workspace',
            },
          },
        },
        review: { needs: 'make', approve: 'Good?', redo: 'make' },
        show: { needs: 'review', run: 'cat built >> ledger', effect: 'none' },
      },
    });
    const next = async (act: () => Promise<unknown>) => (await act(), work.wait());
    const go = () => next(() => work.signal('go'));
    const reject = () => next(() => world.decide({ type: 'reject', workOrderId: work.id, reason: '-bad' }));
    await go();
    await next(() => work.cancel('review'));
    await rerun(world, work, true);
    await go();
    await reject();
    await go();
    await reject();
    await next(() => work.cancel('make.hear'));
    await rerun(world, work, true);
    await go();
    await world.approve(work, 'review');
    expect(world.ledger()).toEqual(['good']);
  });
});

describe('acceptance', () => {
  test("an agent's work in the starting folder needs a human after a plain rerun without an agent", async () => {
    const world = await World.create({ git: true });
    const work = await world.startUnconfined({
      ...writer,
      workspace: 'directory',
      steps: { code: { agent: 'scripted', prompt: 'Go' }, end: fails({ needs: 'code' }) },
    });
    await work.wait();
    await expect(rerun(world, work, false, { steps: { end: say('x') } })).rejects.toMatchObject(
      refusal('CONTRACT_CHANGED'),
    );
    expect((await work.wait()).disposition).toBe(null);
  });

  test("an agent's work in a child's reused clone needs a human, though the child has no agent now", async () => {
    const child = (first: object) => JSON.stringify({ ...first, workspace: 'branch' });
    const world = await World.create({
      git: true,
      files: {
        'child.json': child({
          ...writer,
          steps: { code: { agent: 'scripted', prompt: 'Go' }, end: fails({ needs: 'code' }) },
        }),
      },
    });
    const flow = { steps: { child: { workflow: 'child.json', onFailure: 'fail' } } };
    const work = await world.startUnconfined(flow);
    await work.wait();
    world.write('child.json', child({ steps: { end: say('x') } }));
    await expect(rerun(world, work, true, flow)).rejects.toMatchObject(refusal('CONTRACT_CHANGED'));
    expect((await work.wait()).disposition).toBe(null);
  });

  test("so does what a child's agent wrote in its parent's clone, when the child is left out", async () => {
    const child = { ...writer, steps: { code: { agent: 'scripted', prompt: 'Go' } } };
    const world = await World.create({ git: true, files: { 'child.json': JSON.stringify(child) } });
    const work = await world.startUnconfined({ steps: { child: { workflow: 'child.json' } } });
    await work.wait();
    await work.cancel('child');
    await work.wait();
    const without = { workspace: 'branch', steps: { other: say('x') } };
    await expect(rerun(world, work, true, without)).rejects.toMatchObject(refusal('CONTRACT_CHANGED'));
  });

  test("a left-out child's work in the parent's clone needs a human, though another child has an agent", async () => {
    const world = await World.create({
      git: true,
      files: {
        'first.json': JSON.stringify({ ...writer, steps: { code: { agent: 'scripted', prompt: 'Go' } } }),
        'second.json': JSON.stringify({ ...writer, steps: { code: { agent: 'scripted', prompt: 'Go' } } }),
      },
    });
    const rest = {
      look: say('clean'),
      second: { needs: 'look', if: "steps.look.output != 'clean'", workflow: 'second.json' },
    };
    const work = await world.startUnconfined({ steps: { ...rest, first: { workflow: 'first.json' } } });
    expect(gatesOf(await work.wait())).toEqual(['first.@accept']);
    await work.cancel('first');
    await work.wait();
    await expect(rerun(world, work, true, { steps: rest })).rejects.toMatchObject(
      refusal('CONTRACT_CHANGED'),
    );
  });
});

describe('repeats', () => {
  test("--reuse does not hold a member's step because another member's loop had the effect", async () => {
    const world = await World.create();
    const env = { X: '${{ item }}' };
    const { work } = await world.run({
      steps: {
        all: {
          each: ['a', 'b'],
          parallel: 1,
          onFailure: 'fail',
          steps: {
            fix: {
              loop: { max: 3, until: 'true' },
              steps: {
                build: { run: 'test $X = a || test -e mended', env, effect: 'none' },
                post: { needs: 'build', run: 'echo $X >> ledger', env },
              },
            },
          },
        },
      },
    });
    expect(world.ledger()).toEqual(['a']);
    world.write('mended', '');
    const after = await rerun(world, work, true);
    expect([holdsOf(after), world.ledger()]).toEqual([[], ['a', 'b']]);
  });

  test('a step that has since run without outside effects is not held for an older run', async () => {
    const world = await World.create();
    const version = (word: string, rest: object) => ({
      steps: { build: { run: `echo ${word} >> ledger`, ...rest }, end: fails({ needs: 'build' }) },
    });
    const { work } = await world.run(version('one', {}));
    const replacement = await world.prepared(version('two', { effect: 'workspace' }));
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true, replacement, repeat: ['build'] });
    await work.wait();
    expect(world.ledger()).toEqual(['one', 'two']);
    expect(holdsOf(await rerun(world, work, true, version('three', { effect: 'workspace' })))).toEqual([]);
  });

  test('--reuse holds an external step that finished in another pass of its loop', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        poll: {
          loop: { max: 3, until: 'steps.ready.exitCode == 0' },
          steps: {
            ready: { run: 'test -e up || { touch up; exit 1; }', effect: 'workspace', onFailure: 'continue' },
            post: post({ needs: 'ready', if: 'steps.ready.exitCode == 0' }),
          },
        },
        end: fails({ needs: 'poll' }),
      },
    });
    expect(world.ledger()).toEqual(['posted']);
    const after = await rerun(world, work, true);
    expect([world.ledger(), holdsOf(after)]).toEqual([['posted'], ['STEP_FAILED poll[0].post']]);
  });

  test.for([true, false])(
    'a rerun lists an external step renamed inside a child (reuse: %s)',
    async (reuse) => {
      const child = (id: string) => JSON.stringify({ steps: { [id]: post() } });
      const world = await World.create({ files: { 'child.json': child('post') } });
      const flow = { steps: { child: { workflow: 'child.json' }, end: fails({ needs: 'child' }) } };
      const { work } = await world.run(flow);
      world.write('child.json', child('announce'));
      await expect(rerun(world, work, reuse, flow)).rejects.toMatchObject(refusal('REPEAT_UNCONFIRMED'));
      expect(world.ledger()).toEqual(['posted']);
    },
  );

  test('an external step that a change removed is not repeated by rerun --reuse', async () => {
    const world = await World.create();
    const rest = { hear: hear(), end: fails({ needs: 'hear' }), other: say('x') };
    const whole = { steps: { ...rest, post: post() } };
    const { work } = await world.run(whole);
    await change(world, work, { steps: rest });
    await work.signal('go');
    await work.wait();
    expect(holdsOf(await rerun(world, work, true, whole))).toEqual(['STEP_FAILED post']);
    expect(world.ledger()).toEqual(['posted']);
  });

  test.each([
    ['become a loop', {}, ONCE, 'group[0].post'],
    ['ceased to be a loop', ONCE, {}, 'group.post'],
  ])('nor is one whose branch has %s', async (_, before, after, path) => {
    const world = await World.create();
    const version = (rest: object) => ({
      steps: { group: { ...rest, steps: { post: post() } }, end: fails({ needs: 'group' }) },
    });
    const { work } = await world.run(version(before));
    expect(holdsOf(await rerun(world, work, true, version(after)))).toEqual([`STEP_FAILED ${path}`]);
    expect(world.ledger()).toEqual(['posted']);
  });

  test('nor is one that is now declared idempotent, under a new operation id', async () => {
    const world = await World.create();
    const version = (rest: object) => ({
      steps: { post: post(rest), end: fails({ needs: 'post' }) },
    });
    const { work } = await world.run(version({}));
    const after = await rerun(world, work, true, version({ effect: 'idempotent', retries: 2 }));
    expect(holdsOf(after)).toEqual(['STEP_FAILED post']);
    expect(world.ledger()).toEqual(['posted']);
  });

  test('a change that brings back what a plain rerun left out lists it', async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { post: post(), end: fails({ needs: 'post' }) } });
    const rest = { other: say('x'), hear: hear() };
    await rerun(world, work, false, { steps: rest });
    await expect(change(world, work, { steps: { ...rest, post: post() } })).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED', '--repeat post'),
    );
    expect(world.ledger()).toEqual(['posted']);
  });

  test("a yes to one member's redo is no yes for another member", async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        all: {
          each: ['a', 'b'],
          steps: {
            pick: {
              run: 'test $X = a || test -e again',
              env: { X: '${{ item }}' },
              effect: 'none',
              onFailure: 'continue',
            },
            post: { needs: 'pick', run: 'echo $X >> ledger', env: { X: '${{ item }}' } },
            gate: { needs: 'pick', approve: 'Good?', redo: 'pick' },
          },
        },
        hear: hear(),
        end: fails({ needs: 'hear' }),
      },
    });
    await work.signal('go');
    await work.wait();
    world.write('again', '');
    expect(holdsOf(await rerun(world, work, true))).toEqual(['STEP_FAILED all[1].post']);
    const reject = { type: 'reject', workOrderId: work.id, reason: 'no' } as const;
    await world.decide({ ...reject, step: 'all[0].gate', repeat: ['all[0].post'] });
    await work.wait();
    await world.decide({ ...reject, step: 'all[1].gate' });
    expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED all[1].post']);
    expect(world.ledger().toSorted()).toEqual(['a', 'a', 'b']);
  });
});
