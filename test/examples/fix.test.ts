import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Status } from '../../src/index.ts';
import { BROKEN_PROJECT, codingWorld, example } from '../support/coding.ts';
import type { ModelReply, ModelRequest } from '../support/model-server.ts';
import { gatesOf, git, PASSPHRASE, statuses } from '../support/world.ts';

const PLAN = 'Make add() return the sum.';
const TOKENS = { input: 20_000, output: 1500 };

/** Gets it wrong first, right once it has seen the red test, and adds a comment when the reviewer asks. */
function model({ userText, toolResults }: ModelRequest): ModelReply {
  if (userText.includes('Plan a fix for: add() subtracts')) return { text: PLAN, tokens: TOKENS };
  if (toolResults.length > 0) return { text: 'Done, and all tests pass.', tokens: TOKENS };
  const source = userText.includes('Add a comment')
    ? '// Adds two numbers.\nexport const add = (a, b) => a + b;'
    : `export const add = (a, b) => a ${userText.includes('2 + 3 gave 6') ? '+' : '*'} b;`;
  return { tool: 'Bash', input: { command: `cat > add.mjs <<'END'\n${source}\nEND` }, tokens: TOKENS };
}

test('Claude Code, confined, goes through a red pass, a green pass, a rejection, an approval and a push', async (context) => {
  const { world, model: server, remote, cli } = await codingWorld(context, model);
  // The example leaves the model to the program, whose default the price list may not know.
  world.write(
    '../fix.yaml',
    readFileSync(example('fix.yaml'), 'utf8').replaceAll(
      /^( +)agent: claude$/gm,
      '$&\n$1model: claude-sonnet-4-5',
    ),
  );

  const started = await cli(['run', '../fix.yaml', '-i', 'issue=add() subtracts', '--json']);
  const first = JSON.parse(started.stdout) as Status;
  const id = first.workOrderId;
  expect(first).toMatchObject({ confined: true, holds: [], gates: [{ step: 'review' }] });
  expect(started.code).toBe(3);
  expect(statuses(first)).toMatchObject({
    '@setup': 'succeeded',
    'fix[0].test': 'failed',
    'fix[1].test': 'succeeded',
    publish: 'pending',
  });
  expect(server.requests[1]!.userText).toContain(PLAN);
  expect((await cli(['diff', id])).stdout).toContain('+export const add = (a, b) => a + b;');

  const rejected = await cli(['reject', id, '--reason', 'Add a comment', '--passphrase-stdin'], PASSPHRASE);
  expect(rejected).toMatchObject({ code: 0 });
  const second = JSON.parse((await cli(['wait', id, '--json'])).stdout) as Status;
  expect(gatesOf(second)).toEqual(['review']);
  expect(statuses(second)).toMatchObject({ 'fix[0].test': 'succeeded', 'fix[1].test': 'stale' });
  expect(git(remote, 'branch')).toBe('');

  // Borrowed keys do not outlive a coordinator, and nothing after the gate needs them.
  await world.kill();
  const approved = await cli(['approve', id, '--passphrase-stdin'], PASSPHRASE);
  expect(approved.stdout + approved.stderr).toContain('+// Adds two numbers.');
  const ended = await cli(['wait', id, '--json']);
  const done = JSON.parse(ended.stdout) as Status;
  expect(statuses(done)).toMatchObject({
    publish: 'succeeded',
    '@accept.tests': 'succeeded',
    '@accept': 'skipped',
  });
  expect(ended.code).toBe(0);

  const pushed = git(remote, 'rev-parse', `praxis/${id}`);
  expect(git(remote, 'show', `${pushed}:add.mjs`)).toBe(
    '// Adds two numbers.\nexport const add = (a, b) => a + b;',
  );
  expect(done.acceptance).toEqual({ state: 'ACCEPTED', by: 'checks', commit: pushed });
  expect(git(world.cwd, 'rev-parse', `praxis/${id}`)).toBe(pushed);
  expect(readFileSync(join(world.cwd, 'add.mjs'), 'utf8')).toBe(BROKEN_PROJECT['add.mjs']);
  expect(git(world.cwd, 'status', '--porcelain', '--branch')).toBe('## main');

  // One call to plan and two for each of three passes, at $3 and $15 for a million tokens.
  expect(server.requests).toHaveLength(7);
  expect(done.usage.cost).toMatchObject({
    spent: String(7 * (TOKENS.input * 3 + TOKENS.output * 15)),
    reserved: '0',
  });
  expect(done.usage.tokens.spent).toBe(String(7 * (TOKENS.input + TOKENS.output)));
});
