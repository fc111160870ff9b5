import { expect, test } from 'vitest';
import { parsed } from '../cli/fixtures.ts';
import { codingWorld } from '../support/coding.ts';
import type { ModelReply, ModelRequest } from '../support/model-server.ts';
import { git } from '../support/world.ts';
import { MODEL } from './support.ts';

const SLOW = { timeout: 240_000 };
const REFUSAL: ModelReply = { status: 400, errorType: 'invalid_request_error' };
const RUN = ['run', 'review', ...MODEL, '--json'];

const focusOf = ({ userText }: ModelRequest): string | undefined =>
  /changes below for: (\w+)/.exec(userText)?.[1];

test(
  'reviewers read all the changes at once, and a failed one is disclosed whatever the merger says',
  SLOW,
  async (context) => {
    const arrived = new Set<string>();
    const together = Promise.withResolvers<void>();
    const { world, model, cli } = await codingWorld(context, async (request) => {
      const focus = focusOf(request);
      if (!focus) return { text: 'All three reviewers finished, and found one problem.' };
      // None is answered until all have asked.
      if (arrived.add(focus).size === 3) together.resolve();
      await together.promise;
      if (focus === 'security') return REFUSAL;
      if (request.toolResults.length > 0) return { text: `A finding about ${focus}.` };
      return { tool: 'Bash', input: { command: 'echo mended > add.mjs' } };
    });
    git(world.cwd, 'switch', '-q', '-c', 'feature');
    world.write('committed.txt', 'in a commit\n');
    git(world.cwd, 'add', '-A');
    git(world.cwd, 'commit', '-q', '-m', 'Add a file');
    world.write('add.mjs', '// edited\n');
    world.write('new folder/untracked.txt', 'not yet added\n');
    const before = git(world.cwd, 'status', '--porcelain', '--branch') + git(world.cwd, 'diff');

    const result = await cli(RUN);
    const status = parsed(result);
    expect(status).toMatchObject({ disposition: 'COMPLETED', confined: true });
    expect(status.output).toMatch(
      /^# Review\n\n2 of 3 reviewers finished\.\n\n\*\*Not reviewed: security\.\*\*[^]*All three reviewers finished/,
    );
    for (const line of ['+in a commit', '+// edited', '+not yet added'])
      expect(model.requests[0]!.userText).toContain(line);
    expect(model.requests.at(-1)!.userText).toMatch(/finding about correctness[^]*finding about tests/);
    expect(model.requests.flatMap(({ toolResults }) => toolResults).join()).toMatch(/read-only file system/i);
    expect(git(world.cwd, 'status', '--porcelain', '--branch') + git(world.cwd, 'diff')).toBe(before);
  },
);

test('when the merger fails, the report says so and gives each review', SLOW, async (context) => {
  const { world, cli } = await codingWorld(context, (request) =>
    focusOf(request) ? { text: `A finding about ${focusOf(request)}.` } : REFUSAL,
  );
  world.write('add.mjs', '// edited\n');
  expect(parsed(await cli([...RUN, '-i', 'focus=["speed"]'])).output).toMatch(
    /1 of 1 reviewers[^]*could not be merged[^]*## speed\n\nA finding about speed\./,
  );
});

test('when no reviewer finishes, the run fails and says why', SLOW, async (context) => {
  const { world, cli } = await codingWorld(context, () => REFUSAL);
  world.write('add.mjs', '// edited\n');
  const { code, stdout } = await cli(['run', 'review', ...MODEL, '-i', 'focus=["speed"]']);
  expect(stdout).toMatch(/0 of 1 reviewers[^]*Not reviewed: speed/);
  expect(code).toBe(1);
});

test('with no changes, or a base that does not exist, no model is called', SLOW, async (context) => {
  const { model, cli } = await codingWorld(context, () => REFUSAL);
  expect(parsed(await cli(RUN))).toMatchObject({
    disposition: 'COMPLETED',
    output: expect.stringContaining('no changes'),
  });
  expect(await cli(['run', 'review', '-i', 'base=--nope'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"--nope" is no branch or commit'),
  });
  expect(model.requests).toEqual([]);
});
