import { describe, expect, test } from 'vitest';
import { change, edit, hear, line } from '../support/changes.ts';
import { refusal, World } from '../support/world.ts';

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
