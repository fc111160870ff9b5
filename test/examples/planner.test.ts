// Changes with the real agent programs, confined, against a scripted model.

import { expect, test } from 'vitest';
import type { Status } from '../../src/index.ts';
import { CLAUDE, CODEX, DUMMY_KEY } from '../support/agent-programs.ts';
import { codingWorld, example } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { gatesOf, git, holdsOf, PASSPHRASE, stepOf } from '../support/world.ts';

const statusIn = ({ stdout }: { stdout: string }): Status => JSON.parse(stdout) as Status;

test(
  'the planner adds five steps, which run under its budget, before the review',
  { timeout: 300_000 },
  async (context) => {
    const parts = [1, 2, 3, 4, 5];
    const steps = Object.fromEntries(
      parts.map((n) => [
        `part${n}`,
        { agent: 'claude', prompt: `Write part ${n}.`, ...(n > 1 && { needs: `part${n - 1}` }) },
      ]),
    );
    const proposals = [{ part1: { agent: 'claude', promt: 'Misspelt.' } }, steps];
    const { world, model, cli } = await codingWorld(context, ({ userText, toolResults }) => {
      const part = /Write part (\d)/.exec(userText)?.[1];
      if (part) return toolResults.length === 0 ? CLAUDE.shell(`echo ${part} >> parts`) : { text: 'written' };
      const next = proposals[toolResults.length];
      return next
        ? CLAUDE.mcp('praxis', 'propose_steps', { steps: next, reason: 'Five parts' })
        : { text: 'planned' };
    });
    const ran = await cli(['run', example('planner.yaml'), '-i', 'feature=CSV', '--json']);
    const status = statusIn(ran);
    expect([ran.code, gatesOf(status), holdsOf(status)]).toEqual([3, ['review'], []]);
    expect(status).toMatchObject({ confined: true, run: { revision: 2 } });
    expect(model.requests[2]!.toolResults).toEqual([
      expect.stringMatching(/promt.*prompt/),
      expect.stringContaining('Added work.part1'),
    ]);
    const costs = ['plan', ...parts.map((n) => `part${n}`)].map((id) =>
      Number(stepOf(status, `work.${id}`).cost),
    );
    expect([model.requests.length, costs.includes(0)]).toEqual([13, false]);
    expect(status.usage.cost).toMatchObject({
      limit: '10000000',
      spent: String(costs.reduce((sum, cost) => sum + cost)),
    });

    const approved = await cli(['approve', status.workOrderId, '--passphrase-stdin'], PASSPHRASE);
    expect(approved.stdout).toMatch(/\+1\n.*\+2\n.*\+3\n.*\+4\n.*\+5/);
    expect(statusIn(await cli(['wait', status.workOrderId, '--json'])).disposition).toBe('COMPLETED');
    expect(git(world.cwd, 'show', `${status.workspace!.branch}:parts`)).toBe(parts.join('\n'));
  },
);

test(
  'Codex takes over from Claude Code, with its own key and the files so far',
  { timeout: 240_000 },
  async (context) => {
    needs(context, 'codex');
    const { world, model, cli } = await codingWorld(context, ({ model: name, toolResults: { length } }) => {
      if (name === CODEX.model)
        return length === 0 ? CODEX.shell('echo codex >> notes') : { text: 'finished' };
      return length === 0
        ? CLAUDE.shell('echo claude >> notes')
        : { status: 400, errorType: 'invalid_request_error' };
    });
    world.write('flow.json', JSON.stringify({ steps: { work: { agent: 'claude', prompt: 'Do it.' } } }));
    const first = statusIn(await cli(['run', 'flow.json', '--json']));
    const id = first.workOrderId;
    expect(holdsOf(first)).toEqual(['STEP_FAILED work']);

    const replace = ['replace', id, '--agent', 'codex', '--model', CODEX.model, '--passphrase-stdin'];
    expect(await cli(replace, PASSPHRASE)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cannot take over'),
    });
    const login = { [CODEX.keyVariable]: DUMMY_KEY, [CODEX.urlVariable]: model.url };
    expect(await cli(replace, PASSPHRASE, login)).toMatchObject({ code: 0 });
    expect(await cli(['retry', id, 'work'])).toMatchObject({ code: 0 });
    const last = statusIn(await cli(['wait', id, '--json']));
    expect(stepOf(last, 'work')).toMatchObject({ status: 'succeeded', output: 'finished' });
    expect(git(world.cwd, 'show', `${last.workspace!.branch}:notes`)).toBe('claude\ncodex');
  },
);
