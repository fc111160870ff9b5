import { describe, expect, test } from 'vitest';
import { change, hear, post, say } from '../support/changes.ts';
import { POST, scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, holdsOf, refusal, stepOf, World } from '../support/world.ts';

describe("an agent's proposal", () => {
  const planner = scriptedAgent(
    `${POST} return post('/step', { type: 'propose', steps: JSON.parse(prompt), reason: 'Split it up' });`,
  );
  const part = (rest: object = {}) => ({
    run: 'echo part >> ledger',
    maxCost: '$1',
    access: 'read',
    ...rest,
  });

  async function propose(steps: object, keys: object = {}, own: object = {}) {
    const world = await World.create();
    const plan = { agent: 'scripted', access: 'read', prompt: JSON.stringify(steps), ...own };
    const last = { needs: 'work', run: 'echo last >> ledger', network: true };
    const workflow = {
      ...planner,
      limits: { cost: '$9' },
      changes: { auto: 'size(proposal.added) <= 5' },
      steps: { work: { steps: { plan } }, last },
      ...keys,
    };
    const work = await world.startUnconfined(workflow);
    const status = await work.wait();
    const reply = stepOf(status, 'work.plan').output as { message?: string; error?: object };
    return { world, work, status, reply };
  }

  const five = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`part${n}`, part()]));

  test('within the rule, its steps run before what follows its branch', async () => {
    const { world, work, status } = await propose(five);
    expect(status).toMatchObject({
      disposition: 'COMPLETED',
      run: { revision: 2 },
      usage: { cost: { spent: '5000000' } },
    });
    expect(world.ledger()).toEqual([...Array(5).fill('part'), 'last']);
    expect(stepOf(status, 'work.plan').attempts).toBe(1);
    expect((await world.history(work, 'change.approved'))[0]!.event.by).toBe('changes.auto');
  });

  test('its steps are under the same budget', async () => {
    const { world, status } = await propose(five, { limits: { cost: '$3' } });
    expect(status.holds).toMatchObject([{ reason: 'LIMIT' }]);
    expect(world.ledger()).toHaveLength(3);
  });

  test.for([
    ['there is no rule', { a: part() }, { changes: undefined }, {}, 'no "changes.auto"'],
    ['the rule says no', { ...five, sixth: part() }, {}, {}, 'says no'],
    ['a step wants the network', { a: part({ network: true }) }, {}, {}, 'lacks: the whole network'],
    [
      'a new branch wants to write',
      { a: { steps: { b: part({ access: 'write' }) } } },
      {},
      {},
      'lacks: writing',
    ],
    ['a step declares its effect', { a: part({ effect: 'none' }) }, {}, {}, 'declares its own effect'],
    ['a step does not follow it', { a: part({ needs: [] }) }, {}, {}, 'does not come after'],
    ['it has limits that the steps would not', { a: part() }, {}, { limits: { cost: '$1' } }, 'own limits'],
  ] as const)(
    'waits for a human, and keeps its branch open, when %s',
    async ([, steps, keys, own, cause]) => {
      const { world, status, reply } = await propose(steps, keys, own);
      expect(reply.message).toContain(cause);
      expect(status.gates).toMatchObject([
        { step: '@change.1', kind: 'change', text: 'work.plan proposes a change: Split it up' },
      ]);
      expect(world.ledger()).toEqual([]);
    },
  );

  test.for([
    ['approve', ['part', 'last']],
    ['reject', ['last']],
  ] as const)('a human can %s it', async ([type, ledger]) => {
    const { world, work } = await propose({ a: part({ network: true }) });
    await world.decide(
      type === 'approve' ? { type, workOrderId: work.id } : { type, workOrderId: work.id, reason: 'no' },
    );
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(ledger);
  });

  test.for([
    [{ a: part({ secrets: ['git'] }) }, refusal('CONTRACT_CHANGED', 'the secret git')],
    [{ a: { rnu: 'true' } }, refusal('INVALID_WORKFLOW', 'run')],
    [{ plan: part() }, refusal('INVALID_INPUT', 'already')],
  ] as const)('%j is refused with its cause', async ([steps, error]) => {
    const { status, reply } = await propose(steps);
    expect(reply.error).toMatchObject(error);
    expect([gatesOf(status), status.run.revision]).toEqual([[], 1]);
  });
});

describe('replacing an agent', () => {
  const program = (body: string): unknown => (scriptedAgent(body).agents as { scripted: unknown }).scripted;
  const agents = {
    first: program(
      `await call('0.10'); if (prompt === 'easy') return 'first'; say({ type: 'text', text: 'got halfway' }); say({ type: 'error', kind: 'other', message: 'gave up' });`,
    ),
    second: program(
      `return JSON.parse(fs.readFileSync(process.env.PRAXIS_HANDOFF, 'utf8')).filter((manifest) => manifest.handover);`,
    ),
    absent: { command: ['no-such-agent-program'] },
    dying: program(`process.kill(process.pid, 'SIGKILL');`),
  };
  const step = (prompt: string, rest: object = {}) => ({ agent: 'first', access: 'read', prompt, ...rest });
  const steps = {
    done: step('easy'),
    stuck: step('hard', { needs: 'done' }),
    next: step('easy', { needs: 'stuck' }),
  };

  test.for([
    ['stuck', 'first'],
    [undefined, []],
  ] as const)(
    'for step %s, the successor acknowledges a handover, and finished work and spend stay',
    async ([named, next]) => {
      const world = await World.create();
      const work = await world.startUnconfined({ agents, steps });
      await work.wait();
      const replace = { type: 'replace', workOrderId: work.id, step: named, agent: 'second' } as const;
      await expect(world.praxis.command(replace)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
      await world.decide(replace);
      expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED stuck']);
      await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'stuck' });
      const status = await work.wait();
      expect(stepOf(status, 'stuck')).toMatchObject({
        cost: '100000',
        output: [
          {
            step: 'stuck',
            error: { message: expect.stringContaining('gave up') },
            handover: { from: 'first', log: expect.stringContaining('got halfway') },
          },
        ],
      });
      expect([stepOf(status, 'done').attempts, stepOf(status, 'next').output]).toEqual([1, next]);
      expect((await world.history(work, 'handoff.acknowledged')).map((entry) => entry.step)).toEqual([
        'stuck',
      ]);
    },
  );

  test('a successor that is unknown, not installed or not able is refused, and so is finished or uncertain work', async () => {
    const world = await World.create();
    const work = await world.startUnconfined({
      agents,
      steps: { ...steps, lost: step('x', { agent: 'dying' }) },
    });
    await work.wait();
    for (const [command, error] of [
      [{ step: 'next', agent: 'secnod' }, refusal('INVALID_WORKFLOW', 'second')],
      [{ step: 'next', agent: 'absent' }, refusal('AGENT_UNAVAILABLE', 'no-such-agent-program')],
      [{ step: 'next', agent: 'second', model: 'large' }, refusal('INVALID_WORKFLOW', 'model')],
      [{ step: 'done', agent: 'second' }, refusal('WRONG_STATE', 'praxis change')],
      [{ step: 'lost', agent: 'second' }, refusal('WRONG_STATE', 'praxis reconcile')],
    ] as const) {
      await expect(world.decide({ type: 'replace', workOrderId: work.id, ...command })).rejects.toMatchObject(
        error,
      );
    }
    expect(await work.wait()).toMatchObject({ run: { revision: 1 } });
  });
});

describe('what the rule leaves to a human', () => {
  const planner = scriptedAgent(
    `${POST} return post('/step', { type: 'propose', steps: JSON.parse(prompt), reason: 'More' });`,
  );

  test('a step whose join would let it run without its proposer', async () => {
    const world = await World.create();
    const added = { extra: { needs: 'plan', join: 'always', run: 'true', access: 'read' } };
    const work = await world.startUnconfined({
      ...planner,
      changes: { auto: 'true' },
      steps: { plan: { agent: 'scripted', access: 'read', prompt: JSON.stringify(added) } },
    });
    expect(gatesOf(await work.wait())).toEqual(['@change.1']);
  });

  test('a proposal that repeats a finished external step', async () => {
    const world = await World.create();
    const added = { extra: { run: 'true', access: 'read' } };
    const version = (word: string) => ({
      ...planner,
      changes: { auto: 'true' },
      steps: {
        outer: {
          steps: {
            work: {
              steps: {
                hear: hear(),
                plan: { needs: 'hear', agent: 'scripted', access: 'read', prompt: JSON.stringify(added) },
              },
            },
            post: post({ needs: 'work', join: 'always' }),
            beside: say(word),
          },
        },
        stay: { wait: { signal: 'end' } },
      },
    });
    const work = await world.startUnconfined(version('first'));
    await work.wait();
    await work.cancel('outer.work.hear');
    await work.wait();
    await change(world, work, version('second'));
    await work.signal('go');
    expect(gatesOf(await work.wait())).toEqual(['@change.2']);
    expect(world.ledger()).toEqual(['posted']);
  });
});
