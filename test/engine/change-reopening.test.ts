// What holds in a branch, fan-out or child that a change opens again.

import { describe, expect, test } from 'vitest';
import { change, fails, hear, line, post, say } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, holdsOf, refusal, statuses, World } from '../support/world.ts';

const writer = scriptedAgent(`fs.writeFileSync('written', 'x'); return 'done';`);
const code = { agent: 'scripted', prompt: 'Go' };

describe('decisions', () => {
  test("a restarted child's kept clones still need a human's acceptance", async () => {
    const child = {
      ...writer,
      steps: { own: { workspace: 'branch', steps: { code } }, hear: hear({ needs: 'own' }) },
    };
    const version = (word: string) => ({
      steps: {
        outer: { steps: { child: { workflow: 'child.json' }, beside: say(word) } },
        stay: { wait: { signal: 'end' } },
      },
    });
    const gates = [];
    for (const restarted of [false, true]) {
      const world = await World.create({ git: true, files: { 'child.json': JSON.stringify(child) } });
      const work = await world.startUnconfined(version('first'));
      await world.reaches(work, 'outer.child.hear', 'waiting');
      if (restarted) {
        await work.cancel('outer.child');
        await work.wait();
        await change(world, work, version('second'));
      }
      await work.signal('go');
      await work.signal('end');
      const after = await work.wait();
      gates.push([after.disposition, ...gatesOf(after)]);
    }
    expect(gates).toEqual([
      [null, 'outer.child.@accept'],
      [null, 'outer.child.@accept'],
    ]);
  });

  test.each([
    ['right after it', { review: { needs: 'draft', join: 'always', approve: 'Good?' } }],
    [
      'in a later branch',
      { review: { needs: 'draft', join: 'always', steps: { gate: { approve: 'Good?' } } } },
    ],
    [
      'further on',
      { sum: say('sum', { needs: 'draft', join: 'always' }), review: { needs: 'sum', approve: 'Good?' } },
    ],
  ])('a canceled step stays so if a gate %s was decided without it', async (_, steps) => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        outer: {
          steps: { hear: hear(), draft: line('drafted', { needs: 'hear' }), ...steps, beside: say(word) },
        },
        ship: post({ needs: 'outer' }),
        stay: { wait: { signal: 'end' } },
      },
    });
    const { work } = await world.run(version('first'));
    await work.cancel('outer.hear');
    await work.wait();
    await world.approve(work);
    await change(world, work, version('second'));
    await work.signal('go');
    const after = await work.wait();
    expect(statuses(after)).toMatchObject({
      outer: 'canceled',
      'outer.hear': 'canceled',
      'outer.beside': 'succeeded',
    });
    expect([gatesOf(after), world.ledger()]).toEqual([[], []]);
  });
});

describe('fan-outs', () => {
  test('a rejection that a change made stale does not block what follows the fan-out', async () => {
    const world = await World.create();
    const version = (word: string) => ({
      steps: {
        all: {
          each: ['a', 'b'],
          onFailure: 'continue',
          steps: { draft: say(word), gate: { needs: 'draft', approve: 'Good?' } },
        },
        ship: line('shipped', { needs: 'all' }),
      },
    });
    const { work } = await world.run(version('old'));
    await world.decide({ type: 'reject', workOrderId: work.id, step: 'all[0].gate', reason: 'no' });
    await work.wait();
    expect(gatesOf(await change(world, work, version('new')))).toEqual(['all[0].gate', 'all[1].gate']);
    await world.approve(work, 'all[0].gate');
    const after = await world.approve(work, 'all[1].gate');
    expect([after.disposition, statuses(after).ship]).toEqual(['COMPLETED', 'succeeded']);
  });

  test('a failed child that a change has mended does not fail the run', async () => {
    const child = (run: string) =>
      JSON.stringify({
        inputs: { x: {} },
        steps: { check: fails({ run, env: { X: '${{ inputs.x }}' } }), hear: hear({ needs: 'check' }) },
      });
    const world = await World.create({ files: { 'child.json': child('test $X = b') } });
    const flow = {
      steps: {
        all: {
          each: ['a', 'b'],
          onFailure: 'continue',
          steps: { child: { workflow: 'child.json', with: { x: '${{ item }}' } } },
        },
      },
    };
    const { work } = await world.run(flow);
    world.write('child.json', child('true'));
    await change(world, work, flow);
    await work.signal('go');
    const after = await work.wait();
    expect(statuses(after)).toMatchObject({ 'all[0].child': 'succeeded', 'all[1].child': 'succeeded' });
    expect(after.run).toMatchObject({ state: 'COMPLETED' });
  });

  test("members that only a sibling's failure cut off run when a change mends it", async () => {
    const world = await World.create();
    const version = (run: string) => ({
      steps: {
        outer: {
          onFailure: 'continue',
          steps: {
            all: { each: ['a', 'b'], steps: { hear: hear(), work: line('worked', { needs: 'hear' }) } },
            bad: { run, effect: 'none' },
          },
        },
        stay: { wait: { signal: 'end' } },
      },
    });
    const { work } = await world.run(version('false'));
    await change(world, work, version('true'));
    await work.signal('go');
    await work.signal('end');
    const after = await work.wait();
    expect([after.disposition, world.ledger()]).toEqual(['COMPLETED', ['worked', 'worked']]);
  });
});

describe('limits', () => {
  const PAYING = { hear: hear(), pay: line('paid', { needs: 'hear', maxCost: '$5' }) };

  test.each([
    ['an open branch', { steps: PAYING }],
    ['a running child', { workflow: 'child.json' }],
    ['a branch that has not begun', { needs: 'first', steps: PAYING }],
  ])('those that a change gives %s are kept to', async (_, group) => {
    const world = await World.create({ files: { 'child.json': JSON.stringify({ steps: PAYING }) } });
    const version = (rest: object) => ({
      steps: { first: { wait: { signal: 'first' } }, group: { ...group, ...rest } },
    });
    const { work } = await world.run(version({}));
    await change(world, work, version({ limits: { cost: '$1' } }));
    await work.signal('first');
    await work.signal('go');
    expect([holdsOf(await work.wait()), world.ledger()]).toEqual([['LIMIT group.pay'], []]);
  });

  test('making a branch a loop does not reset the ledger of a step inside', async () => {
    const world = await World.create();
    const version = (rest: object) => ({
      steps: {
        group: { ...rest, steps: { pay: line('paid', { maxCost: '$1', limits: { cost: '$1' } }) } },
        stay: hear(),
      },
    });
    const { work } = await world.run(version({}));
    await expect(change(world, work, version({ loop: { max: 1 } }))).rejects.toMatchObject(
      refusal('CONTRACT_CHANGED'),
    );
    expect(world.ledger()).toEqual(['paid']);
  });
});
