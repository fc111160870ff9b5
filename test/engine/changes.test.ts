import { describe, expect, test } from 'vitest';
import { change, edit, hear, line } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, refusal, statuses, stepOf, untilFile, World } from '../support/world.ts';

describe('what is kept and what is redone', () => {
  test('a canceled member is not redone, and passes on nothing of the old revision', async () => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        all: {
          each: '${{ [1, 2] }}',
          steps: { say: { run: `echo ${word}`, effect: 'none' }, hear: hear({ needs: 'say' }) },
        },
        read: { needs: 'all', join: 'always', run: 'cat', stdin: '${{ steps.all.output }}' },
      },
    });
    const { work } = await world.run(version('stale'));
    await world.praxis.command({ type: 'cancel', workOrderId: work.id, step: 'all[0]' });
    await change(world, work, version('fresh'));
    await work.signal('go');
    const { output } = stepOf(await work.wait(), 'read');
    expect(JSON.parse(output as string)).toMatchObject([
      { status: 'canceled', output: null },
      { status: 'succeeded', output: { say: { output: 'fresh' } } },
    ]);
  });

  const chain = (third: string) => ({
    limits: { cost: '$20' },
    steps: {
      one: line('one', { maxCost: '$6' }),
      two: line('two', { needs: 'one', maxCost: '$6' }),
      three: line(third, { needs: 'two', maxCost: '$1' }),
      end: hear({ needs: 'three' }),
    },
  });

  test('an edited step is a new operation; what came before it stays, and nothing is refunded', async () => {
    const world = await World.create();
    const { work, status } = await world.run(chain('bad'));
    const command = await edit(world, work, chain('good'));
    await expect(world.praxis.command(command)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    const { material } = await world.praxis.challenge(command);
    const shown = Object.fromEntries(
      [...material.sections, ...material.notes!].map(({ heading, text }) => [heading, text]),
    );
    expect(shown).toMatchObject({
      Definition: expect.stringMatching(/^-.*echo bad.*\n\+.*echo good/m),
      'Edited or rewired': 'three',
      Redone: 'three (succeeded, $1.00)\nend (under way)',
      'Kept, at a cost of $12.00': 'one (succeeded, $6.00)\ntwo (succeeded, $6.00)',
      Warning: expect.stringContaining('three'),
      'Cost so far': expect.stringContaining('$13.00 of $20.00'),
    });
    expect(await work.status()).toMatchObject({ run: { revision: 1 } });

    const after = await change(world, work, chain('good'));
    expect(world.ledger()).toEqual(['one', 'two', 'bad', 'good']);
    expect(after).toMatchObject({
      run: { runId: status.run.runId, revision: 2 },
      usage: { cost: { spent: '14000000' } },
    });
    expect(after.steps.map(({ planRevision }) => planRevision)).toEqual([1, 1, 2, undefined]);
    const started = (await world.history(work, 'attempt.started')).at(-1)!.event;
    expect(started).toMatchObject({ planRevision: 2, supersedes: stepOf(status, 'three').operationId });
    expect(started.operationId).not.toBe(started.supersedes);
    expect((await world.history(work, 'change.activated'))[0]!.event.kept).toMatchObject([
      { step: 'one' },
      { step: 'two' },
    ]);
  });

  test('a resume uses the pinned prompt; a change brings in the edited one, and lasts over restarts', async () => {
    const world = await World.create({ separate: true, files: { 'prompt.md': 'old' } });
    const agent = scriptedAgent(`fs.appendFileSync('ledger', prompt + '\\n'); return prompt;`);
    const ask = { agent: 'scripted', access: 'read', effect: 'none', promptFile: 'prompt.md' };
    const workflow = {
      ...agent,
      steps: {
        one: line('one'),
        two: hear({ needs: 'one' }),
        three: { ...ask, needs: 'two' },
        four: hear({ needs: 'three' }),
      },
    };
    const work = await world.startUnconfined(workflow);
    await work.wait();
    await work.pause();
    await work.signal('go');
    world.write('prompt.md', 'new');
    await work.resume();
    await work.wait();
    await change(world, work, workflow);
    for (const _ of [1, 2]) {
      await world.kill();
      expect(await work.wait()).toMatchObject({ run: { revision: 2 } });
    }
    await work.signal('go');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['one', 'old', 'new']);
  });

  test('steps are inserted where they are written, rewired and removed, while an unaffected one runs on', async () => {
    const world = await World.create();
    const slow = { run: `echo slow >> ledger; ${untilFile('go')}`, effect: 'none' };
    const build = { run: 'echo built' };
    const verify = { run: 'cat', stdin: '${{ steps.build.output }}', effect: 'none' };
    const work = await world.start({
      steps: { slow, build, old: line('old', { needs: 'build' }), verify: { ...verify, needs: 'old' } },
    });
    await world.reaches(work, 'verify', 'succeeded');
    const steps = {
      first: line('first'),
      build,
      lint: line('lint', { needs: 'build' }),
      verify: { ...verify, needs: 'lint' },
      slow,
    };
    await world.decide(await edit(world, work, { steps }));
    world.write('go', '');
    const status = await work.wait();
    expect(status.steps.map(({ path, status: is, attempts }) => `${path} ${is} ${attempts}`)).toEqual([
      'first succeeded 1',
      'slow succeeded 1',
      'build succeeded 1',
      'lint succeeded 1',
      'old stale 1',
      'verify succeeded 2',
    ]);
    expect(stepOf(status, 'verify').output).toBe('built');
  });

  test('settings change without making anything stale', async () => {
    const world = await World.create();
    const flow = (timeout: string) => ({ steps: { a: line('a', { timeout }), end: hear({ needs: 'a' }) } });
    const { work } = await world.run(flow('1m'));
    expect((await change(world, work, flow('2m'))).run.revision).toBe(2);
    expect(world.ledger()).toEqual(['a']);
  });

  test('a join that ran on one parent, and the approval resting on it, go stale when the other parent is changed', async () => {
    const world = await World.create();
    const flow = (condition: string) => ({
      steps: {
        a: line('a'),
        b: line('b', { if: condition }),
        join: line('join', { needs: ['a', 'b'], join: 'any' }),
        review: { needs: 'join', approve: '?' },
        end: hear({ needs: 'review' }),
      },
    });
    const { work } = await world.run(flow('false'));
    await world.approve(work);
    expect(gatesOf(await change(world, work, flow('true')))).toEqual(['review']);
    expect(world.ledger()).toEqual(['a', 'join', 'b', 'join']);
  });

  test.for(['ended', 'open'])(
    'in a fan-out that has %s, each member redoes only the changed step',
    async (state) => {
      const world = await World.create();
      const say = (text: string) => ({
        run: `echo "${text} $X" >> ledger; echo "${text} $X"`,
        env: { X: '${{ item }}' },
        effect: 'workspace',
      });
      const flow = (test: string) => ({
        steps: {
          all: {
            each: ['a', 'b'],
            parallel: 1,
            steps: {
              code: { ...say('code'), maxCost: 1 },
              ok: { needs: 'code', approve: '?' },
              test: { ...say(test), needs: 'ok' },
            },
            output: '${{ steps.code.output }}, ${{ steps.test.output }}',
          },
          end: hear({ needs: 'all' }),
        },
        output: '${{ steps.all.output.map(m, m.output) }}',
      });
      const { work } = await world.run(flow('old'));
      await world.approve(work, 'all[0].ok');
      if (state === 'ended') await world.approve(work, 'all[1].ok');
      const changed = await change(world, work, flow('new'));
      expect(gatesOf(changed)).toEqual(state === 'open' ? ['all[1].ok'] : []);
      if (state === 'open') await world.approve(work);
      await work.signal('go');
      const done = await work.wait();
      expect(done.output).toEqual(['code a, new a', 'code b, new b']);
      expect(world.ledger().filter((text) => text.startsWith('code'))).toHaveLength(2);
      expect(['all', 'all[0]', 'all[1]'].map((path) => stepOf(done, path).cost)).toEqual([
        '2000000',
        '1000000',
        '1000000',
      ]);
    },
  );

  test('a member that failed or was canceled is not run again by a change to a later step', async () => {
    const world = await World.create();
    const first = { run: 'echo "$X" >> ledger; [ "$X" != bad ]', env: { X: '${{ item }}' } };
    const flow = (text: string) => ({
      steps: {
        all: {
          each: ['bad', 'gone', 'good'],
          parallel: 1,
          onFailure: 'continue',
          steps: { first, wait: hear({ needs: 'first' }), last: line(text, { needs: 'wait' }) },
        },
      },
    });
    const { work } = await world.run(flow('old'));
    await work.cancel('all[1]');
    await change(world, work, flow('new'));
    await work.signal('go');
    expect(statuses(await work.wait())).toMatchObject({
      'all[0]': 'failed',
      'all[1]': 'canceled',
      'all[2]': 'succeeded',
    });
    expect(world.ledger()).toEqual(['bad', 'gone', 'good', 'new']);
  });

  test('a change inside a loop keeps what is unaffected in its first pass, and redoes the passes that rested on it', async () => {
    const world = await World.create();
    const flow = (text: string, max = 2) => ({
      steps: {
        passes: { loop: { max }, steps: { a: line('a'), b: line(text, { needs: 'a' }) } },
        end: hear({ needs: 'passes' }),
      },
    });
    const { work } = await world.run(flow('old'));
    await change(world, work, flow('new'));
    expect(world.ledger().slice(4)).toEqual(['new', 'a', 'new']);
    await change(world, work, flow('new', 3));
    expect(world.ledger().slice(7)).toEqual(['a', 'new']);
  });

  test('a changed child is closed and opened anew, and an unchanged one goes on', async () => {
    const child = (text: string) =>
      JSON.stringify({ steps: { say: line(text), wait: hear({ needs: 'say' }) } });
    const world = await World.create({ files: { 'a.json': child('old'), 'b.json': child('same') } });
    const workflow = { steps: { a: { workflow: 'a.json' }, b: { workflow: 'b.json' } } };
    const { work, status } = await world.run(workflow);
    world.write('a.json', child('new'));
    const after = await change(world, work, workflow);
    expect((await world.praxis.work(stepOf(status, 'a').childWorkOrderId!).status()).disposition).toBe(
      'CANCELED',
    );
    expect(stepOf(after, 'b').childWorkOrderId).toBe(stepOf(status, 'b').childWorkOrderId);
    await work.signal('go');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger().toSorted()).toEqual(['new', 'old', 'same']);
  });

  test('acceptance evidence is always redone', async () => {
    const world = await World.create();
    const flow = (name: string) => ({
      name,
      steps: { a: line('a') },
      accept: { by: 'human', checks: { look: 'echo checked >> ledger' } },
    });
    const { work, status } = await world.run(flow('before'));
    const after = await change(world, work, flow('after'));
    expect(world.ledger()).toEqual(['a', 'checked', 'checked']);
    expect(after.gates[0]!.waitId).not.toBe(status.gates[0]!.waitId);
  });

  test.each([
    ['before its checks', 'outer.child.hear', ['checked']],
    ['after its checks', 'outer', ['checked', 'checked']],
  ])('a child that was canceled %s is checked and accepted when it starts again', async (_, step, ledger) => {
    const child = {
      steps: { hear: hear() },
      accept: { by: 'human', checks: { look: 'echo checked >> ledger' } },
    };
    const world = await World.create({ files: { 'child.json': JSON.stringify(child) } });
    const version = (word: string) => ({
      steps: {
        outer: {
          steps: { child: { workflow: 'child.json' }, beside: { run: `echo ${word}`, effect: 'none' } },
        },
        gate: { approve: 'Go on?' },
      },
    });
    const { work } = await world.run(version('first'));
    if (step === 'outer') await work.signal('go');
    await work.wait();
    await work.cancel(step);
    await work.wait();
    await change(world, work, version('second'));
    await work.signal('go');
    expect(gatesOf(await work.wait())).toEqual(['gate', 'outer.child.@accept']);
    expect(world.ledger()).toEqual(ledger);
  });

  test('what a canceled step kept back runs after it, when their branch opens again', async () => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        outer: {
          steps: {
            hear: hear(),
            next: line('next', { needs: 'hear' }),
            beside: { run: `echo ${word}`, effect: 'none' },
          },
        },
        gate: { approve: 'Go on?' },
      },
    });
    const { work } = await world.run(version('first'));
    await work.cancel('outer.hear');
    expect(statuses(await work.wait())).toMatchObject({ outer: 'canceled', 'outer.next': 'skipped' });
    await change(world, work, version('second'));
    await work.signal('go');
    expect(statuses(await work.wait())).toMatchObject({ outer: 'succeeded', 'outer.next': 'succeeded' });
    expect(world.ledger()).toEqual(['next']);
  });
});
