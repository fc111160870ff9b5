import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { PraxisError } from '../../src/index.ts';
import { gatesOf, git, holdsOf, PASSPHRASE, refusal, statuses, stepOf, World } from '../support/world.ts';

const GATED = {
  steps: {
    draft: { run: 'echo the draft' },
    review: { needs: 'draft', approve: 'Send it?' },
    send: { needs: 'review', run: 'echo sent >> ledger' },
  },
};

describe('authority', () => {
  test('the operator credential proves no human', async () => {
    const world = await World.create();
    await world.enroll();
    const { work } = await world.run(GATED);
    const workOrderId = work.id;
    for (const command of [
      { type: 'approve', workOrderId },
      { type: 'reject', workOrderId, reason: 'no' },
      { type: 'limit', workOrderId, limits: { cost: '1' } },
      { type: 'enroll', name: 'intruder' },
    ] as const) {
      await expect(world.praxis.command(command)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
      const { challengeId } = await world.praxis.challenge(command);
      const proof = { challengeId, session: 'made-up', newPassphrase: 'long enough now' };
      await expect(world.praxis.command(command, { proof })).rejects.toMatchObject(
        refusal('VERIFICATION_FAILED'),
      );
    }
    expect(gatesOf(await work.status())).toEqual(['review']);
  });

  test('an approval shows the outputs that it needs, and records who decided on what', async () => {
    const world = await World.create();
    const { work } = await world.run(GATED);
    const command = { type: 'approve', workOrderId: work.id, note: 'fine' } as const;
    const { material, materialDigest } = await world.praxis.challenge(command);
    expect(material).toMatchObject({
      title: 'Send it?',
      sections: [{ heading: 'draft (succeeded)', text: 'the draft' }],
    });
    await world.decide(command);
    expect(stepOf(await work.wait(), 'review').output).toEqual({ by: 'owner', note: 'fine' });
    expect((await world.history(work, 'human.decided'))[0]!.event).toMatchObject({
      by: 'owner',
      method: 'passphrase',
      materialDigest,
    });
    expect(world.ledger()).toEqual(['sent']);
  });

  test('a challenge serves one decision, about the thing that it showed', async () => {
    const world = await World.create();
    await world.enroll();
    const { work } = await world.run({ steps: { a: { approve: 'Go?' }, b: { approve: 'Go?' } } });
    const approve = (step: string) => ({ type: 'approve', workOrderId: work.id, step }) as const;
    const proof = {
      challengeId: (await world.praxis.challenge(approve('a'))).challengeId,
      passphrase: PASSPHRASE,
    };
    await expect(world.praxis.command(approve('b'), { proof })).rejects.toMatchObject(
      refusal('STALE_MATERIAL'),
    );
    await world.praxis.command(approve('a'), { proof });
    await expect(world.praxis.command(approve('b'), { proof })).rejects.toMatchObject(
      refusal('CHALLENGE_INVALID'),
    );
    expect(gatesOf(await work.status())).toEqual(['b']);
  });

  test('a verification lasts five minutes, and no restart', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: { a: { approve: '?' }, b: { approve: '?' }, c: { approve: '?' } },
    });
    const approveWith = async (step: string, session: string | undefined) => {
      const command = { type: 'approve', workOrderId: work.id, step } as const;
      return world.praxis.command(command, {
        proof: { challengeId: (await world.praxis.challenge(command)).challengeId, session },
      });
    };
    const first = await world.decide({ type: 'approve', workOrderId: work.id, step: 'a' });
    world.moveClock(5 * 60_000);
    await expect(approveWith('b', first.session)).rejects.toMatchObject(refusal('VERIFICATION_FAILED'));
    const second = await world.decide({ type: 'approve', workOrderId: work.id, step: 'b' });
    await world.restart();
    await expect(approveWith('c', second.session)).rejects.toMatchObject(refusal('VERIFICATION_FAILED'));
  });

  test('guessing the passphrase is throttled', async () => {
    const world = await World.create();
    await world.enroll();
    const command = { type: 'approve', workOrderId: (await world.run(GATED)).work.id } as const;
    const { challengeId } = await world.praxis.challenge(command);
    const guess = (at: number) =>
      world.praxis
        .command(command, { proof: { challengeId, passphrase: `guess ${at}` } })
        .catch((error: PraxisError) => error.code);
    const codes = await Promise.all(Array.from({ length: 8 }, (_, at) => guess(at)));
    expect(codes.filter((code) => code === 'THROTTLED')).toHaveLength(3);
  });

  test('only a named approver may decide', async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { legal: { approve: '?', approvers: ['counsel'] } } });
    await expect(world.approve(work)).rejects.toMatchObject(refusal('NOT_AN_APPROVER', 'counsel'));
  });

  test('of ten approvals and ten rejections at once, one decides and the others learn who', async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { warmUp: { approve: '?' }, ...GATED.steps } });
    const { session } = await world.decide({ type: 'approve', workOrderId: work.id, step: 'warmUp' });
    const gate = { workOrderId: work.id, step: 'review' };
    const commands = Array.from({ length: 20 }, (_, at) =>
      at % 2 ? ({ type: 'approve', ...gate } as const) : ({ type: 'reject', ...gate, reason: 'no' } as const),
    );
    const challenges = await Promise.all(commands.map((command) => world.praxis.challenge(command)));
    const results = await Promise.allSettled(
      commands.map((command, at) =>
        world.praxis.command(command, { proof: { challengeId: challenges[at]!.challengeId, session } }),
      ),
    );
    const refused = results.flatMap((result) =>
      result.status === 'rejected' ? [result.reason as PraxisError] : [],
    );
    expect(refused).toHaveLength(19);
    for (const error of refused)
      expect(error).toMatchObject(refusal('ALREADY_DECIDED', /review was already \w+ by owner/));
    expect((await world.history(work, 'gate.decided')).filter(({ step }) => step === 'review')).toHaveLength(
      1,
    );
  });
});

describe('the material', () => {
  const EDIT = {
    workspace: 'branch',
    steps: { edit: { run: 'echo one >> notes.txt' }, review: { needs: 'edit', approve: 'Good?' } },
  };

  test('a view of a diff that has changed since is refused as stale', async () => {
    const world = await World.create({ git: true });
    await world.enroll();
    const { work, status } = await world.run(EDIT);
    const command = { type: 'approve', workOrderId: work.id } as const;
    const { challengeId, material } = await world.praxis.challenge(command);
    expect(material.diffs[0]!.diff).toContain('+one');
    appendFileSync(join(status.workspace!.path, 'notes.txt'), 'two\n');
    const proof = { challengeId, passphrase: PASSPHRASE };
    await expect(world.praxis.command(command, { proof })).rejects.toMatchObject(refusal('STALE_MATERIAL'));
    expect(gatesOf(await work.status())).toEqual(['review']);
    expect((await world.approve(work)).disposition).toBe('COMPLETED');
    expect(git(world.cwd, 'show', `praxis/${work.id}:notes.txt`)).toBe('one\ntwo');
  });

  test('a step with outside effects is asked for again when the files changed after the approval', async () => {
    const world = await World.create({ git: true });
    const tamper = { needs: 'review', run: 'echo two >> notes.txt', effect: 'workspace' };
    const publish = { needs: 'tamper', run: `cat notes.txt > '${world.cwd}/ledger'` };
    const { work } = await world.run({ ...EDIT, steps: { ...EDIT.steps, tamper, publish } });
    const asked = await world.approve(work);
    expect(asked.gates).toMatchObject([
      { step: 'publish', text: expect.stringContaining('changed since review') },
    ]);
    expect(world.ledger()).toEqual([]);
    expect(stepOf(await world.approve(work), 'publish')).toMatchObject({ status: 'succeeded', attempts: 1 });
    expect(world.ledger()).toEqual(['one', 'two']);
  });
});

describe('rejection', () => {
  test('"redo" repeats from that step with the reason as feedback, and a fresh loop count', async () => {
    const world = await World.create();
    const note = {
      run: 'echo "$LINE" >> ledger',
      env: { LINE: '${{ index }}:${{ feedback }}' },
      effect: 'workspace',
    };
    const { work } = await world.run({
      steps: {
        before: { run: 'echo before >> ledger' },
        work: { needs: 'before', loop: { max: 2 }, steps: { note } },
        review: { needs: 'work', approve: '?', redo: 'work' },
      },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'shorter' });
    expect(gatesOf(await work.wait())).toEqual(['review']);
    expect((await world.approve(work)).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['before', '0:', '1:', '0:shorter', '1:shorter']);
  });

  test('a redo that repeats a finished external step needs a yes to that step', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        post: { run: 'echo "$PRAXIS_OPERATION_ID" >> ledger' },
        review: { needs: 'post', approve: '?', redo: 'post' },
      },
    });
    const reject = { type: 'reject', workOrderId: work.id, reason: 'again' } as const;
    expect((await world.praxis.challenge(reject)).material.repeats).toEqual(['post']);
    await expect(world.decide(reject)).rejects.toMatchObject(refusal('REPEAT_UNCONFIRMED', '--repeat post'));
    await world.decide({ ...reject, repeat: ['post'] });
    await work.wait();
    expect(new Set(world.ledger()).size).toBe(2);
  });

  test('a join that ran on one parent, and approvals resting on it, go stale when the other is redone', async () => {
    const world = await World.create();
    const line = (text: string) => ({ run: `echo ${text} >> ledger`, effect: 'workspace' });
    const { work } = await world.run({
      steps: {
        a: line('a'),
        b: { ...line('b'), if: "feedback != ''" },
        join: { ...line('join'), needs: ['a', 'b'], join: 'any' },
        first: { needs: 'join', approve: '?' },
        second: { needs: 'first', approve: '?', redo: 'b' },
      },
    });
    const before = await world.approve(work, 'first');
    await work.pause();
    await world.decide({ type: 'reject', workOrderId: work.id, step: 'second', reason: 'with b' });
    expect(statuses(await work.status())).toEqual({
      a: 'succeeded',
      b: 'stale',
      join: 'stale',
      first: 'stale',
      second: 'stale',
    });
    await work.resume();
    const after = await work.wait();
    expect(gatesOf(after)).toEqual(['first']);
    expect(world.ledger()).toEqual(['a', 'join', 'b', 'join']);
    const revisions = (status: typeof after) =>
      stepOf(status, 'join').consumed!.map(({ step, revision }) => `${step}@${revision}`);
    expect([revisions(before), revisions(after)]).toEqual([
      ['a@1', 'b@1'],
      ['a@1', 'b@2'],
    ]);
  });

  test('work that rests on the rejected step is stopped before the redo begins', async () => {
    const world = await World.create();
    const side = {
      needs: 'make',
      run: 'echo side >> ledger; [ -n "$F" ] || sleep 600',
      env: { F: '${{ feedback }}' },
      effect: 'none',
    };
    const work = await world.start({
      steps: {
        make: { run: 'echo make >> ledger', effect: 'none' },
        side,
        tidy: { needs: 'side', join: 'always', run: 'echo tidy >> ledger' },
        review: { needs: 'make', approve: '?', redo: 'make' },
      },
    });
    await expect.poll(() => world.ledger(), { timeout: 30_000 }).toEqual(['make', 'side']);
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'again' });
    expect(gatesOf(await work.wait())).toEqual(['review']);
    expect(world.ledger()).toEqual(['make', 'side', 'make', 'side', 'tidy']);
  });

  test('without "redo" the gate fails, and a retry asks again', async () => {
    const world = await World.create();
    const { work } = await world.run(GATED);
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
    expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED review']);
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'review' });
    expect(gatesOf(await work.wait())).toEqual(['review']);
    expect(world.ledger()).toEqual([]);
  });

  const line = (text: string, rest: object) => ({ run: `echo ${text} >> ledger`, ...rest });
  const behind = (gate: string) => ({
    direct: line('direct', { needs: gate }),
    always: line('always', { needs: 'direct', join: 'always' }),
    free: { run: 'true' },
    any: line('any', { needs: ['always', 'free'], join: 'any' }),
    aware: line('aware', { needs: gate, if: `steps.${gate}.status != ''` }),
    later: line('later', { needs: 'aware' }),
  });

  test('nothing behind a rejected gate runs, even under "continue", unless its "if" names the gate', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: { gate: { approve: '?', onFailure: 'continue' }, ...behind('gate') },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
    await work.wait();
    expect(world.ledger()).toEqual(['aware', 'later']);
    expect(await world.why(work, 'any')).toContain('behind gate, which was not approved');
  });

  test('wrapping the gate in a branch does not get around that', async () => {
    const world = await World.create();
    const group = { steps: { gate: { approve: '?', onFailure: 'continue' } } };
    const { work } = await world.run({ steps: { group, ...behind('group') } });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
    await work.wait();
    expect(world.ledger()).toEqual(['aware', 'later']);
  });

  test.for(['first', 'gate', 'between'])('nor does a program that cancels "%s"', async (canceled) => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        first: { wait: { signal: 'go' } },
        gate: { needs: 'first', approve: '?', onFailure: 'continue' },
        between: { needs: 'gate', run: 'true' },
        publish: line('published', { needs: 'between', join: 'always' }),
      },
    });
    await work.cancel(canceled);
    await work.signal('go').catch(() => {});
    await work.wait();
    expect(world.ledger()).toEqual([]);
  });
});

test('a signal that no step could wait for is kept, and its sender is told', async () => {
  const world = await World.create();
  const said = async (steps, name) => {
    const { work } = await world.run({ steps: { first: { wait: { signal: 'go' } }, ...steps } });
    return (await world.praxis.command({ type: 'signal', workOrderId: work.id, name })).message;
  };
  const later = (signal) => ({ later: { needs: 'first', steps: { hear: { wait: { signal } } } } });
  expect(await said(later('health'), 'helth')).toBe(
    'Kept signal helth, but no step of the workflow waits for that name. Did you mean `health`?',
  );
  expect(await said(later('health'), 'health')).toBe('Kept signal health until a step waits for it.');
  expect(await said(later('built-${{ run.id }}'), 'any')).toBe('Kept signal any until a step waits for it.');
});

test('a question takes an answer that fits its schema', async () => {
  const world = await World.create();
  const size = { ask: 'How many?', schema: { type: 'integer' } };
  const { work, status } = await world.run({ steps: { size }, output: '${{ steps.size.output + 1 }}' });
  expect(status.gates).toMatchObject([{ kind: 'ask', text: 'How many?' }]);
  const answer = { type: 'answer', workOrderId: work.id, step: 'size' } as const;
  await expect(world.decide({ ...answer, value: 'three' })).rejects.toMatchObject(
    refusal('INVALID_INPUT', 'schema'),
  );
  await world.decide({ ...answer, value: 3 });
  expect((await work.wait()).output).toBe(4);
});
