import { hash } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { artifactPath } from '../../src/protocol/home.ts';
import type { Manifest } from '../../src/workflow/job.ts';
import { praxis } from '../support/cli.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, gatesOf, holdsOf, stepOf, World } from '../support/world.ts';

describe('values', () => {
  const AWKWARD = 'it\'s "quoted"\n`touch canary` $(touch canary) $& @file ${{ inputs.x }} é';

  test('an awkward output reaches a command, a function and a prompt as the same bytes, and nothing runs', async () => {
    const world = await World.create({
      files: { awkward: AWKWARD, 'f.mjs': 'export const same = (input) => input;' },
    });
    const value = '${{ steps.source.output }}';
    const work = await world.startUnconfined({
      ...scriptedAgent('return prompt;'),
      inputs: { x: { default: 'expanded' } },
      steps: {
        source: { run: 'cat awkward' },
        env: { needs: 'source', run: 'printf %s "$VALUE"', env: { VALUE: value } },
        stdin: { needs: 'source', run: 'cat', stdin: value },
        file: { needs: 'source', run: 'cat "$FILE"', env: { FILE: '${{ steps.source.outputFile }}' } },
        call: { needs: 'source', call: './f.mjs#same', with: value },
        prompt: { needs: 'source', agent: 'scripted', access: 'read', prompt: value },
      },
    });
    expect((await work.wait()).steps.map(({ output }) => output)).toEqual(Array(6).fill(AWKWARD));
    expect(existsSync(join(world.cwd, 'canary'))).toBe(false);
  });

  test.for([33 * 1024, 200 * 1024, 50 * 1024 * 1024])(
    'an output of %i bytes arrives whole after a restart',
    async (size) => {
      // Three-byte characters after one ASCII letter fall across every power-of-two boundary.
      const content = `x${'€'.repeat(Math.floor(size / 3))}`;
      const world = await World.create({ separate: true, files: { big: content } });
      const reader = { needs: 'gate', run: 'sha256sum | cut -c-64' };
      const { work } = await world.run({
        steps: {
          source: { run: 'cat big' },
          gate: { needs: 'source', wait: { signal: 'go' } },
          stdin: { ...reader, stdin: '${{ steps.source.output }}' },
          file: {
            ...reader,
            run: `cat "$FILE" | ${reader.run}`,
            env: { FILE: '${{ steps.source.outputFile }}' },
          },
          env: { needs: 'gate', run: 'true', env: { VALUE: '${{ steps.source.output }}' } },
        },
      });
      await world.kill();
      await work.status();
      const peakKiB = async () =>
        Number(
          /VmHWM:\s+(\d+)/.exec(
            readFileSync(`/proc/${await world.praxis.coordinatorPid()}/status`, 'utf8'),
          )![1],
        );
      const before = process.platform === 'linux' ? await peakKiB() : undefined;
      await work.signal('go');
      const status = await work.wait();
      expect([stepOf(status, 'stdin').output, stepOf(status, 'file').output]).toEqual(
        Array(2).fill(hash('sha256', content)),
      );
      if (before !== undefined) expect((await peakKiB()) - before).toBeLessThan(25 * 1024);
      expect(stepOf(status, 'env').error?.message).toEqual(
        size > 128 * 1024 ? expect.stringMatching(/stdin.*outputFile/) : undefined,
      );
    },
  );

  test('a stored output can be used in an expression', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: { big: { run: 'head -c 100000 /dev/zero | tr "\\0" a' } },
      output: '${{ size(steps.big.output) }}',
    });
    expect(status.output).toBe(100_000);
    expect(stepOf(status, 'big')).toMatchObject({ output: null, stored: { size: 100_000, format: 'text' } });
  });
});

describe('manifests', () => {
  const maker = {
    run: 'echo "notes $F" > "$PRAXIS_ARTIFACTS/notes.txt"; echo made',
    env: { F: '${{ feedback }}' },
    effect: 'none',
  };
  const reader = { needs: 'make', run: 'cat "$PRAXIS_HANDOFF"', schema: {}, effect: 'none' };

  test('a consumer gets the manifest with its artifacts, and acknowledges it once', async () => {
    const world = await World.create();
    const { work, status } = await world.run({ steps: { make: maker, read: reader } });
    const { handoff, artifacts } = stepOf(status, 'make');
    expect(stepOf(status, 'read').output).toMatchObject([
      { ...handoff, step: 'make', output: 'made', artifacts },
    ]);
    expect(await text(await world.praxis.artifact(artifacts![0]!.digest))).toBe('notes \n');
    expect(await world.history(work, 'handoff.acknowledged')).toHaveLength(1);
  });

  test('a retry gets the same delivery; a redone source gives a new revision and a new one, and the old stays on record', async () => {
    const world = await World.create();
    const read = {
      ...reader,
      run: 'cat "$PRAXIS_HANDOFF" >> ledger; echo >> ledger; [ -e once ] || { touch once; exit 1; }',
      schema: undefined,
      retries: 1,
    };
    const { work } = await world.run({
      steps: { make: maker, read, review: { needs: 'read', approve: '?', redo: 'make' } },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'again' });
    await work.wait();
    const [first, retried, redone] = world
      .ledger()
      .filter(Boolean)
      .map((line) => (JSON.parse(line) as Manifest[])[0]!);
    expect(retried!.deliveryId).toBe(first!.deliveryId);
    expect(redone).toMatchObject({ handoffId: first!.handoffId, revision: 2 });
    expect(redone!.deliveryId).not.toBe(first!.deliveryId);
    const admissions = (await world.history(work, 'step.started')).filter(({ step }) => step === 'read');
    expect(admissions.map(({ event }) => event.consumed)).toEqual([[1], [2]]);
    expect(await text(await world.praxis.artifact(first!.artifacts![0]!.digest))).toBe('notes \n');
  });

  test('an altered artifact holds its consumer, at no attempt, until it is put right', async () => {
    const world = await World.create();
    const { work, status } = await world.run({
      steps: { make: maker, hear: { wait: { signal: 'go' } }, read: { ...reader, needs: ['make', 'hear'] } },
    });
    const file = artifactPath(world.praxis.home, stepOf(status, 'make').artifacts![0]!.digest);
    const original = readFileSync(file);
    chmodSync(file, 0o600);
    writeFileSync(file, 'forged\n');
    await work.signal('go');
    const held = await work.wait();
    expect(holdsOf(held)).toEqual(['ARTIFACT_MISMATCH read']);
    expect(stepOf(held, 'read').attempts).toBe(0);
    writeFileSync(file, original);
    await work.resume();
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a check waits for an altered input, and runs once it is put right', async () => {
    const world = await World.create();
    const send = {
      run: 'echo x >> ledger; sleep 600',
      stdin: '${{ size(steps.make.output) }}',
      check: 'exit 10',
    };
    const work = await world.startUnconfined({
      steps: { make: { run: 'seq 100000' }, send: { ...send, needs: 'make' } },
    });
    await eventually(() => expect(world.ledger()).toEqual(['x']));
    const file = artifactPath(world.praxis.home, stepOf(await work.status(), 'make').stored!.digest);
    const original = readFileSync(file);
    chmodSync(file, 0o600);
    writeFileSync(file, 'forged\n');
    await world.restart();
    expect(holdsOf(await work.wait())).toEqual(['ARTIFACT_MISMATCH send', 'UNKNOWN_EFFECT send']);
    writeFileSync(file, original);
    await work.resume();
    expect((await work.wait()).holds).toMatchObject([
      { reason: 'UNKNOWN_EFFECT', evidence: { verdict: 'not-applied' } },
    ]);
    expect(world.ledger()).toEqual(['x']);
  });
});

describe('summaries', () => {
  const spendAll = { run: 'echo the findings', maxCost: '$0.50', summary: 'scripted' };
  const limits = { cost: '$1', reserve: '$0.50' };

  test('a summary is paid from the reserve when the rest is spent, and is a new revision', async () => {
    const world = await World.create();
    const agent = scriptedAgent(
      `await call('0.10'); return prompt.includes('the findings') ? 'In short: fine.' : 'Nothing seen.';`,
    );
    const work = await world.startUnconfined({
      ...agent,
      limits,
      steps: { work: spendAll, next: { needs: 'work', run: 'true' } },
    });
    const status = await work.wait();
    expect(stepOf(status, 'work')).toMatchObject({ summary: 'In short: fine.', handoff: { revision: 2 } });
    expect(status.usage.cost.spent).toBe('600000');
    expect(status.holds).toMatchObject([{ reason: 'LIMIT', step: 'next' }]);
    expect(stepOf(status, 'next').consumed).toMatchObject([{ step: 'work', revision: 2 }]);
  });

  test('a summary cannot spend more than the reserve, and the basic report stands without it', async () => {
    const world = await World.create();
    const agent = scriptedAgent(`for (;;) await call('0.20');`);
    const work = await world.startUnconfined({
      ...agent,
      limits: { ...limits, cost: '$9' },
      steps: { work: spendAll },
    });
    const status = await work.wait();
    expect(status).toMatchObject({ disposition: 'COMPLETED', usage: { cost: { spent: '1100000' } } });
    expect(stepOf(status, '@summary.work').error?.kind).toBe('limit');
    expect((await praxis(['report', work.id], world)).stdout).toContain('the findings');
  });
});

describe('an agent does not declare its own work done', () => {
  const agent = scriptedAgent(`fs.appendFileSync('passes', 'x'); return 'Done. All tests pass.';`);
  const fixing = (needed: number) => ({
    ...agent,
    steps: {
      fix: {
        loop: { max: 3, until: 'steps.test.exitCode == 0' },
        steps: {
          code: { agent: 'scripted', prompt: 'Fix it' },
          test: { needs: 'code', run: `[ $(wc -c < passes) -ge ${needed} ]`, onFailure: 'continue' },
        },
      },
    },
  });

  test('the loop ends on the pass whose test is green, even the last, and a human accepts what no gate has seen', async () => {
    const world = await World.create({ git: true });
    const status = await (await world.startUnconfined(fixing(3))).wait();
    expect([0, 1, 2].map((pass) => stepOf(status, `fix[${pass}].test`).status)).toEqual([
      'failed',
      'failed',
      'succeeded',
    ]);
    expect([stepOf(status, 'fix').status, holdsOf(status), gatesOf(status)]).toEqual([
      'succeeded',
      [],
      ['@accept'],
    ]);
  });

  test('exhaustion is a hold that only a human can extend', async () => {
    const world = await World.create({ git: true });
    const work = await world.startUnconfined(fixing(5));
    expect(holdsOf(await work.wait())).toEqual(['LOOP_EXHAUSTED fix']);
    const retry = { type: 'retry', workOrderId: work.id, step: 'fix' } as const;
    await expect(world.praxis.command(retry)).rejects.toMatchObject({ code: 'HUMAN_REQUIRED' });
    await world.decide(retry);
    expect(holdsOf(await work.wait())).toEqual(['LOOP_EXHAUSTED fix']);
    await world.decide({ ...retry, passes: 5 });
    expect((await work.wait()).steps.filter(({ kind }) => kind === 'agent')).toHaveLength(5);
  });
});
