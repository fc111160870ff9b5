import { expect, test } from 'vitest';
import { parsed } from '../cli/fixtures.ts';
import { CODEX, GEMINI, OPENCODE } from '../support/agent-programs.ts';
import { codingWorld } from '../support/coding.ts';
import { git } from '../support/world.ts';

test.for([CODEX, GEMINI, OPENCODE])(
  'fix and review need no editing for $name',
  { timeout: 300_000 },
  async (agent, context) => {
    const { world, cli } = await codingWorld(
      context,
      ({ userText, toolResults }) =>
        userText.includes('Fix the issue below') && toolResults.length === 0
          ? agent.shell("sed -i 's/a - b/a + b/' add.mjs")
          : { text: userText.includes('Merge the reviews') ? 'The merged report.' : 'Done.' },
      agent,
    );
    const chosen = ['-i', `agent=${agent.name}`, '-i', `model=${agent.model}`, '--json'];
    const fixing = await cli(['run', 'fix', '-i', 'issue=add() subtracts', ...chosen]);
    const fixed = parsed(fixing);
    expect(fixing.stderr).toMatch(new RegExp(`Login +${agent.name}: .*${agent.keyVariable}`));
    expect(fixed).toMatchObject({ confined: true, holds: [], gates: [{ step: 'review' }] });
    expect(git(world.cwd, 'diff', '--name-only', 'main', `praxis/${fixed.workOrderId}`)).toBe('add.mjs');

    world.write('add.mjs', '// edited\n');
    const reviewed = parsed(await cli(['run', 'review', '-i', 'focus=["speed"]', ...chosen]));
    expect(reviewed.output).toBe('# Review\n\n1 of 1 reviewers finished.\n\nThe merged report.');
  },
);
