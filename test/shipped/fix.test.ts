import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { parsed } from '../cli/fixtures.ts';
import { BROKEN_PROJECT, codingWorld } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { eventually, gatesOf, git, holdsOf, PASSPHRASE, statuses } from '../support/world.ts';
import { startForge } from './forge.ts';
import { editingModel, MODEL } from './support.ts';

const SLOW = { timeout: 240_000 };
const MEND = "sed -i 's/a . b/a + b/' add.mjs";
const ISSUE = '--add() "subtracts" $(touch canary)\nIt should add.';

test(
  'by name, fix goes through a red pass, a green one and a rejection to a reviewed branch',
  SLOW,
  async (context) => {
    const { world, model, remote, cli } = await codingWorld(
      context,
      editingModel((prompt) => {
        if (prompt.includes('Add a comment')) return "echo '// Adds.' >> add.mjs";
        return prompt.includes('2 + 3 gave 6') ? MEND : "sed -i 's/a - b/a * b/' add.mjs";
      }),
    );
    const started = await cli(['run', 'fix', ...MODEL, '-i', 'issue=add() subtracts', '--json']);
    expect(started.stderr).toMatch(/Install +npm ci\nTest +npm test\n.*\nLogin +claude: .*ANTHROPIC_API_KEY/);
    expect(started.stderr).not.toContain('dummy-key');
    const first = parsed(started);
    const id = first.workOrderId;
    expect(first).toMatchObject({
      confined: true,
      holds: [],
      gates: [{ step: 'review', text: 'Keep this change?' }],
    });
    expect(statuses(first)).toMatchObject({
      '@setup': 'succeeded',
      'fix[0].test': 'failed',
      'fix[1].test': 'succeeded',
    });
    expect(model.requests[1]!.userText).toMatch(/run with: npm test[^]*add\(\) subtracts[^]*return the sum/);

    expect(
      await cli(['reject', id, '--reason', 'Add a comment', '--passphrase-stdin'], PASSPHRASE),
    ).toMatchObject({ code: 0 });
    expect(gatesOf(parsed(await cli(['wait', id, '--json'])))).toEqual(['review']);
    await cli(['approve', id, '--passphrase-stdin'], PASSPHRASE);
    const done = parsed(await cli(['wait', id, '--json']));
    expect(done).toMatchObject({
      disposition: 'COMPLETED',
      workspace: { branch: `praxis/${id}` },
      output: '',
    });
    expect(statuses(done)).toMatchObject({ push: 'skipped', pr: 'skipped', '@accept.tests': 'succeeded' });
    expect(git(world.cwd, 'show', `praxis/${id}:add.mjs`)).toBe(
      'export const add = (a, b) => a + b;\n// Adds.',
    );
    expect(git(remote, 'branch')).toBe('');
    expect(readFileSync(join(world.cwd, 'add.mjs'), 'utf8')).toBe(BROKEN_PROJECT['add.mjs']);
    expect(git(world.cwd, 'status', '--porcelain', '--branch')).toBe('## main');
  },
);

async function awaitingApproval(context: TestContext, ...inputs: string[]) {
  needs(context, 'gh');
  const coding = await codingWorld(
    context,
    editingModel(() => MEND),
  );
  const forge = await startForge(coding);
  const args = ['run', 'fix', ...MODEL, '-i', `issue=${ISSUE}`, '-i', 'pr=true', ...inputs, '--json'];
  const status = parsed(await coding.cli(args));
  expect(status.gates).toMatchObject([{ text: 'Push this change and open a pull request?' }]);
  expect(git(coding.remote, 'branch')).toBe('');
  return { ...coding, forge, id: status.workOrderId };
}

test(
  'with pr=true, the approval pushes the branch and the real gh opens one pull request',
  SLOW,
  async (context) => {
    const { world, remote, cli, forge, id } = await awaitingApproval(context, '-i', 'base=release');
    await cli(['approve', id, '--passphrase-stdin'], PASSPHRASE);
    const done = parsed(await cli(['wait', id, '--json']));
    expect(done.holds).toEqual([]);
    expect(forge.pullRequests).toMatchObject([
      {
        title: ISSUE.split('\n')[0],
        body: `add() now adds.\n\n## Issue\n\n${ISSUE}\n`,
        headRefName: `praxis/${id}`,
        baseRefName: 'release',
      },
    ]);
    expect(done).toMatchObject({
      disposition: 'COMPLETED',
      output: forge.pullRequests[0]!.url,
    });
    expect(git(remote, 'rev-parse', `praxis/${id}`)).toBe(done.acceptance!.commit);
    expect(git(remote, 'ls-tree', '--name-only', `praxis/${id}`)).not.toContain('canary');
    expect(existsSync(join(world.cwd, 'canary'))).toBe(false);
  },
);

test.for([
  ['before', 'not', '--not-applied'],
  ['after', 'applied', '--applied'],
] as const)(
  'killed %s the pull request is opened, its check tells which, and there is only ever one',
  SLOW,
  async ([moment, verdict, flag], context) => {
    const { world, cli, forge, id } = await awaitingApproval(context);
    forge.stalls = moment;
    await cli(['approve', id, '--passphrase-stdin'], PASSPHRASE);
    await eventually(() => expect(forge.stalled).toBe(1));
    await world.kill();
    forge.stalls = undefined;

    const held = parsed(await cli(['wait', id, '--json']));
    expect(holdsOf(held)).toEqual(['UNKNOWN_EFFECT pr']);
    expect(held.holds[0]!.evidence!.verdict).toMatch(new RegExp(`^${verdict}`));
    await cli(['reconcile', id, 'pr', flag, '--note', 'The check says so', '--passphrase-stdin'], PASSPHRASE);
    const done = parsed(await cli(['wait', id, '--json']));
    expect(forge.pullRequests).toMatchObject([{ baseRefName: 'main' }]);
    expect(done).toMatchObject({
      disposition: 'COMPLETED',
      output: forge.pullRequests[0]!.url,
    });
  },
);
