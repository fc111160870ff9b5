import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test, vi, onTestFinished } from 'vitest';
import type { Work } from '../../src/index.ts';
import { edit } from '../support/changes.ts';
import { eventually, git, holdsOf, PASSPHRASE, stepOf, untilFile, World } from '../support/world.ts';
import { commandOnce, serve } from './support/rigged.ts';

const workflow = (second: string, workspace = 'branch'): object => ({
  workspace,
  steps: {
    one: { run: 'echo line >> ledger', effect: 'workspace' },
    two: { needs: 'one', run: second, effect: 'workspace' },
    rest: { needs: 'two', wait: { signal: 'go' } },
  },
});
// The same line as the kept step's, which a second taking back would remove.
const BAD = 'echo line >> ledger; echo bad > stale';
const GOOD = 'echo good >> ledger';

async function signedChange(world: World, work: Work, next: object) {
  await world.enroll();
  const command = await edit(world, work, next);
  const { challengeId } = await world.praxis.challenge(command);
  return { requestId: 'change', command, proof: { challengeId, passphrase: PASSPHRASE } };
}

/** The stale work is gone from the branch, once, and whole under one ref. */
async function expectRewound(world: World, work: Work, saved: string): Promise<void> {
  expect(holdsOf(await work.wait())).toEqual([]);
  await work.signal('go');
  const branch = (await work.wait()).workspace!.branch!;
  expect(git(world.cwd, 'ls-tree', '--name-only', branch)).toBe('ledger');
  expect(git(world.cwd, 'show', `${branch}:ledger`)).toBe('line\ngood');
  const refs = git(world.cwd, 'for-each-ref', '--format=%(refname)', 'refs/praxis/stale').split('\n');
  expect(refs.map((ref) => git(world.cwd, 'show', `${ref}:ledger`, `${ref}:stale`))).toEqual([saved]);
}

test.for([
  { at: 'before commit', landed: false },
  { at: 'after commit', landed: true },
] as const)('killed $at of an activation, the run is wholly old or wholly new', async ({ at, landed }) => {
  const world = await World.create({ separate: true });
  const rigged = await serve(world, { point: { at, event: 'change.activated' } });
  const { work, status: before } = await world.run(workflow(BAD, 'directory'));
  const request = await signedChange(world, work, workflow(GOOD, 'directory'));
  expect(await commandOnce(world, request)).toBeUndefined();
  await rigged.crashed();
  expect(world.ledger()).toEqual(['line', 'line']);

  const after = await work.wait();
  const types = (await world.history(work)).map(({ type }) => type);
  expect({
    revision: after.run.revision,
    pending: after.run.pendingChange,
    samePlan: after.run.planDigest === before.run.planDigest,
    revisions: ['one', 'two'].map((path) => stepOf(after, path).planRevision),
    record: types.filter((type) => type.startsWith('change.')),
    ledger: world.ledger(),
  }).toEqual(
    landed
      ? {
          revision: 2,
          samePlan: false,
          revisions: [1, 2],
          record: ['change.proposed', 'change.approved', 'change.activated'],
          ledger: ['line', 'line', 'good'],
        }
      : { revision: 1, samePlan: true, revisions: [1, 1], record: [], ledger: ['line', 'line'] },
  );

  const challengeId = landed ? 'spent' : (await world.praxis.challenge(request.command)).challengeId;
  await commandOnce(world, { ...request, proof: { ...request.proof, challengeId } });
  expect([(await work.wait()).run.revision, world.ledger()]).toEqual([2, ['line', 'line', 'good']]);
});

describe('a rewind', () => {
  test.for([
    { at: 'after commit', event: 'change.activated' },
    { at: 'before dispatch', step: '@workspace' },
    { at: 'before hearing', report: 'ended', step: '@workspace' },
  ] as const)('killed $at is done once', async (point) => {
    const world = await World.create({ separate: true, git: true });
    const { work } = await world.run(workflow(BAD));
    await world.praxis.stop();
    const rigged = await serve(world, { point });
    await commandOnce(world, await signedChange(world, work, workflow(GOOD)));
    await rigged.crashed();
    await expectRewound(world, work, 'line\nline\nbad');
  });

  test('killed with the files half written is finished', async () => {
    const world = await World.create({ separate: true, git: true });
    const bin = join(world.root, 'bin');
    const reached = join(world.root, 'reached');
    const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    // This git gets as far as emptying a file that it is to rewrite, and takes git's lock.
    const stall = `: > ledger; touch "$GIT_DIR/index.lock" '${reached}'; exec sleep 600`;
    const script = `case "$*" in *'read-tree -m -u'*) [ -e '${reached}' ] || { ${stall}; };; esac; exec '${real}' "$@"`;
    mkdirSync(bin);
    writeFileSync(join(bin, 'git'), `#!/bin/sh\n${script}\n`);
    chmodSync(join(bin, 'git'), 0o755);
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { work } = await world.run(workflow(BAD));
    await world.decide(await edit(world, work, workflow(GOOD)));
    await eventually(() => expect(existsSync(reached)).toBe(true));
    await world.kill();
    await expectRewound(world, work, 'line\nline\nbad');
  });

  test('covers an attempt that was lost and never tried again', async () => {
    const world = await World.create({ separate: true, git: true });
    const begun = join(world.root, 'begun');
    const work = await world.start({
      ...workflow(`${BAD}; touch ${begun}; ${untilFile('never')}`),
      restart: 'human',
    });
    await eventually(() => expect(existsSync(begun)).toBe(true));
    await world.kill();
    await work.wait();
    await world.decide(await edit(world, work, workflow(GOOD)));
    await world.decide({ type: 'resume', workOrderId: work.id });
    await expectRewound(world, work, 'line\nline\nbad');
  });

  test('covers an attempt that was lost, whose retry finished the writing', async () => {
    const world = await World.create({ separate: true, git: true });
    const begun = join(world.root, 'begun');
    const lost = `[ -e ${begun} ] || { echo bad > stale; touch ${begun}; ${untilFile('never')}; }; echo retried >> ledger`;
    const work = await world.start(workflow(lost));
    await eventually(() => expect(existsSync(begun)).toBe(true));
    await world.kill();
    expect(stepOf(await work.wait(), 'two').attempts).toBe(2);
    await world.decide(await edit(world, work, workflow(GOOD)));
    await expectRewound(world, work, 'line\nretried\nbad');
  });
});
