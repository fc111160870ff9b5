import { describe, expect, test } from 'vitest';
import { change, edit, hear, line, post, say } from '../support/changes.ts';
import { eventually, holdsOf, refusal, untilFile, World } from '../support/world.ts';

describe('effects and holds', () => {
  const posting = (text: string) => ({
    steps: { post: { run: `echo ${text} >> ledger; ${untilFile('go')}` }, end: hear({ needs: 'post' }) },
  });

  describe('in a rerun that reuses', () => {
    const version = (post: string, beside: string) => ({
      steps: {
        twice: {
          loop: { max: 2 },
          steps: {
            pick: {
              run: 'test "$N" = 0 || test -e again',
              env: { N: '${{ index }}' },
              effect: 'none',
              onFailure: 'continue',
            },
            post: { needs: 'pick', run: `echo ${post} "$N" >> ledger`, env: { N: '${{ index }}' } },
            beside: { run: `echo ${beside}`, effect: 'none' },
          },
        },
        end: { needs: 'twice', run: 'false', effect: 'none', onFailure: 'fail' },
      },
    });

    /** The first pass is reused. The second has changed, and so is held before it posts again. */
    async function heldInSecondPass() {
      const world = await World.create();
      const { work } = await world.run(version('old', 'old'));
      world.write('again', '');
      await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true });
      expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED twice[1].post']);
      return { world, work };
    }

    test("a change to another step is no yes to repeating the earlier run's effect", async () => {
      const { world, work } = await heldInSecondPass();
      await change(world, work, version('old', 'new'));
      await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'twice[1].post' });
      expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED twice[1].post']);
      expect(world.ledger()).toEqual(['old 0', 'old 1']);
    });

    test('a yes that came with a change is not asked for again', async () => {
      const { world, work } = await heldInSecondPass();
      await change(world, work, version('new', 'old'), ['twice.post']);
      await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'twice[1].post' });
      expect(holdsOf(await work.wait())).toEqual([]);
      expect(world.ledger()).toEqual(['old 0', 'old 1', 'new 0', 'new 1']);
    });
  });

  test('a change that moves a finished external step into an existing child lists it', async () => {
    const child = (rest: object) => JSON.stringify({ steps: { hello: say('x'), ...rest } });
    const world = await World.create({ files: { 'child.json': child({}) } });
    const rest = { child: { workflow: 'child.json' }, stay: hear() };
    const { work } = await world.run({ steps: { ...rest, post: post() } });
    world.write('child.json', child({ post: post() }));
    await expect(change(world, work, { steps: rest })).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED', '--repeat post'),
    );
  });

  test('it waits for a running external step, whose repeat needs a yes', async () => {
    const world = await World.create();
    const work = await world.start(posting('old'));
    await world.reaches(work, 'post', 'running');
    const command = await edit(world, work, posting('new'));
    await expect(world.decide(command)).rejects.toMatchObject(refusal('REPEAT_UNCONFIRMED', '--repeat post'));
    expect((await world.decide({ ...command, repeat: ['post'] })).message).toContain(
      'once these have settled: post',
    );
    expect((await work.status()).run).toMatchObject({ revision: 1, pendingChange: '@change.1' });
    world.write('go', '');
    expect((await work.wait()).run.revision).toBe(2);
    expect(world.ledger()).toEqual(['old', 'new']);
  });

  test('an unknown effect keeps it waiting, across a kill, until that is reconciled', async () => {
    const world = await World.create({ separate: true });
    const work = await world.start(posting('old'));
    await eventually(() => expect(world.ledger()).toHaveLength(1));
    await world.decide({ ...(await edit(world, work, posting('new'))), repeat: ['post'] });
    await world.kill();
    expect(await work.wait()).toMatchObject({ run: { revision: 1 }, holds: [{ reason: 'UNKNOWN_EFFECT' }] });
    expect(await world.why(work)).toContain('@change.1 is approved');
    world.write('go', '');
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['post'],
      applied: false,
      note: 'no trace',
    });
    await work.wait();
    expect(world.ledger()).toEqual(['old', 'new']);
  });

  test('an external step that is removed by one change and brought back by the next counts as a repeat', async () => {
    const world = await World.create({ files: { go: '' } });
    const stays = { other: line('other'), end: hear() };
    const whole = { steps: { ...stays, post: posting('x').steps.post } };
    const { work } = await world.run(whole);
    await change(world, work, { steps: stays });
    await expect(change(world, work, whole)).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED', '--repeat post'),
    );
  });

  test('so does what an open child has finished, however deep in the redone step it is', async () => {
    const world = await World.create({ files: { go: '', 'child.json': JSON.stringify(posting('x')) } });
    const flow = (text: string) => ({
      steps: { first: line(text), group: { needs: 'first', steps: { child: { workflow: 'child.json' } } } },
    });
    const { work } = await world.run(flow('old'));
    await expect(change(world, work, flow('new'))).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED', '--repeat group.child.post'),
    );
  });

  test('a renamed external step counts as a repeat', async () => {
    const world = await World.create({ files: { go: '' } });
    const { work } = await world.run(posting('x'));
    const renamed = { steps: { send: posting('x').steps.post, end: hear({ needs: 'send' }) } };
    await expect(change(world, work, renamed)).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED', '--repeat post'),
    );
  });

  test.for([
    ['editing', { broken: line('mended'), other: line('other') }],
    ['renaming', { renamed: line('mended'), other: line('other') }],
    ['removing', { other: line('other') }],
  ] as const)('%s a held step clears no hold, and its hint does', async ([, steps]) => {
    const world = await World.create();
    const { work, status } = await world.run({
      steps: { broken: { run: 'exit 1', effect: 'none' }, other: line('other') },
    });
    const after = await change(world, work, { steps });
    expect(after.holds).toMatchObject([
      { holdId: status.holds[0]!.holdId, step: 'broken', commands: [`praxis retry ${work.id} broken`] },
    ]);
    expect([after.state, world.ledger()]).toEqual(['OPEN', ['other']]);
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'broken' });
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('renaming every step resets no ledger and clears no limit', async () => {
    const world = await World.create();
    const ten = (prefix: string) => ({
      limits: { cost: '$1' },
      steps: Object.fromEntries(
        Array.from({ length: 10 }, (_, at) => [prefix + at, line('x', { maxCost: '$0.30' })]),
      ),
    });
    const { work, status } = await world.run(ten('a'));
    const after = await change(world, work, ten('b'));
    expect(after).toMatchObject({
      holds: [{ holdId: status.holds[0]!.holdId }],
      usage: { cost: { spent: '900000' } },
    });
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: after.holds[0]!.step! });
    expect(holdsOf(await work.wait())).toEqual(['LIMIT b0']);
    expect(world.ledger()).toHaveLength(3);
  });

  test("an edited step goes on counting against its branch's limit", async () => {
    const world = await World.create();
    const flow = (text: string) => ({
      steps: {
        group: { limits: { cost: '$1' }, steps: { pay: line(text, { maxCost: '$0.60' }) } },
        end: hear({ needs: 'group' }),
      },
    });
    const { work } = await world.run(flow('old'));
    expect(
      holdsOf(await change(world, work, { steps: { first: line('first'), ...flow('new').steps } })),
    ).toEqual(['LIMIT group.pay']);
  });
});
