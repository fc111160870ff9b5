import { describe, expect, test } from 'vitest';
import type { Command, Work } from '../../src/index.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import {
  eventually,
  gatesOf,
  holdsOf,
  refusal,
  statuses,
  stepOf,
  untilFile,
  World,
} from '../support/world.ts';

const line = (text: string, rest: object = {}) => ({
  run: `echo ${text} >> ledger`,
  effect: 'workspace',
  ...rest,
});
const hear = (rest: object = {}) => ({ wait: { signal: 'go' }, ...rest });

async function edit(
  world: World,
  work: Work,
  workflow: object | string,
  type: 'change' | 'propose' = 'change',
) {
  const { definition, origin } = await world.prepared(workflow);
  return { type, workOrderId: work.id, definition, folder: origin.folder } as Extract<
    Command,
    { type: 'change' }
  >;
}

async function change(world: World, work: Work, workflow: object | string, repeat?: string[]) {
  await world.decide({ ...(await edit(world, work, workflow)), repeat });
  return work.wait();
}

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
});

describe('effects and holds', () => {
  const posting = (text: string) => ({
    steps: { post: { run: `echo ${text} >> ledger; ${untilFile('go')}` }, end: hear({ needs: 'post' }) },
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

describe('the contract', () => {
  const steps = {
    work: { limits: { cost: '$1' }, steps: { a: line('a') } },
    review: { needs: 'work', approve: '?', approvers: ['owner'] },
    publish: line('published', { needs: 'review' }),
  };
  const base = { limits: { cost: '$5' }, steps, accept: { checks: { ok: 'true' } } };
  const { work: limited, review: gate, ...others } = steps;

  test.for([
    ['a higher limit', { limits: { cost: '$50' } }, 'praxis limit'],
    [
      "a branch's higher limit",
      { steps: { ...steps, work: { ...limited, limits: { cost: '$9' } } } },
      'praxis limit',
    ],
    [
      'a renamed branch with a limit',
      { steps: { ...steps, work: line('none'), again: limited } },
      'reset their ledger',
    ],
    ['a dropped gate', { steps: { work: limited, publish: line('published') } }, 'drops the gate review'],
    [
      'a renamed gate',
      { steps: { work: limited, look: gate, publish: { ...others.publish, needs: 'look' } } },
      'drops the gate review',
    ],
    [
      'a gate switched off',
      { steps: { ...steps, review: { ...gate, if: 'false' } } },
      'drops the gate review',
    ],
    [
      'other approvers',
      { steps: { ...steps, review: { ...gate, approvers: ['anyone'] } } },
      'drops the gate review',
    ],
    [
      'a step led around its gate',
      { steps: { ...steps, publish: line('published') } },
      'takes publish out from behind',
    ],
    [
      'a new branch with a secret',
      { steps: { ...steps, extra: { secrets: ['git'], steps: { push: { run: 'true' } } } } },
      'gains a permission',
    ],
    ['other checks', { accept: { checks: { ok: 'echo' } } }, 'accepted'],
    ['a rule of its own', { changes: { auto: true } }, '"changes"'],
  ] as const)('%s is refused, to a human too, and leaves the run untouched', async ([, edits, cause]) => {
    const world = await World.create();
    const { work } = await world.run(base);
    const before = await world.history(work);
    await expect(change(world, work, { ...base, ...edits })).rejects.toMatchObject(
      refusal('CONTRACT_CHANGED', cause),
    );
    await expect(
      world.praxis.command(await edit(world, work, { ...base, ...edits }, 'propose')),
    ).rejects.toMatchObject(refusal('CONTRACT_CHANGED'));
    expect(await world.history(work)).toEqual(before);
  });

  test('a file that changes nothing is refused, and a proposer cannot label itself', async () => {
    const world = await World.create();
    const { work } = await world.run(base);
    await expect(change(world, work, base)).rejects.toMatchObject(
      refusal('INVALID_INPUT', 'nothing to change'),
    );
    const proposal = await edit(world, work, { ...base, steps: { ...steps, more: line('more') } }, 'propose');
    for (const label of [{ proposedBy: { kind: 'HUMAN' } }, { attemptId: `${work.id}.a1` }]) {
      await expect(world.praxis.command({ ...proposal, ...label })).rejects.toMatchObject(
        refusal('BAD_REQUEST'),
      );
    }
  });
});

describe('proposals', () => {
  const flow = (text: string) => ({ steps: { say: line(text), end: hear({ needs: 'say' }) } });

  test('wait in the inbox; one is rejected, and of two on one base one wins and the other is stale', async () => {
    const world = await World.create();
    const { work } = await world.run(flow('base'));
    for (const text of ['first', 'second', 'third'])
      await world.praxis.command(await edit(world, work, flow(text), 'propose'));
    await world.restart();
    const [listed] = (await world.praxis.query({ type: 'list', filter: 'inbox' })).workOrders;
    expect(listed!.gates.map(({ step, kind }) => `${kind} ${step}`)).toEqual([
      'change @change.1',
      'change @change.2',
      'change @change.3',
    ]);
    const on = (step: string) => ({ workOrderId: work.id, step });
    await expect(world.praxis.command({ type: 'approve', ...on('@change.1') })).rejects.toMatchObject(
      refusal('HUMAN_REQUIRED'),
    );
    const { session } = await world.decide({ type: 'reject', ...on('@change.1'), reason: 'no' });
    const approvals = ['@change.2', '@change.3'].map((step) => ({ type: 'approve', ...on(step) }) as const);
    const challenges = await Promise.all(approvals.map((command) => world.praxis.challenge(command)));
    const results = await Promise.allSettled(
      approvals.map((command, at) =>
        world.praxis.command(command, { proof: { challengeId: challenges[at]!.challengeId, session } }),
      ),
    );
    expect(results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []))).toMatchObject([
      { code: 'STALE_PROPOSAL' },
    ]);
    expect(await work.wait()).toMatchObject({ gates: [], run: { revision: 2 } });
    expect(world.ledger()).toHaveLength(2);
  });

  test('an approval lapses when more has become stale than it showed', async () => {
    const world = await World.create();
    const later = (text: string) => ({
      steps: { first: hear(), say: line(text, { needs: 'first' }), end: hear({ needs: 'say' }) },
    });
    const { work } = await world.run(later('old'));
    const { session } = await world.decide({
      type: 'limit',
      workOrderId: work.id,
      limits: { attempts: '9' },
    });
    const command = await edit(world, work, later('new'));
    const { challengeId } = await world.praxis.challenge(command);
    await work.signal('go');
    await work.wait();
    await expect(world.praxis.command(command, { proof: { challengeId, session } })).rejects.toMatchObject(
      refusal('STALE_MATERIAL'),
    );
  });
});
