import { expect, test } from 'vitest';
import { stepOf, World } from '../support/world.ts';

const SCRIPT = `read -r request; printf '%s\\n' "$request" >> ledger; echo '{"type":"session","id":"'$PRAXIS_ATTEMPT_ID'"}'
  echo '{"type":"result","output":"'$PRAXIS_ATTEMPT_ID'"}'`;
const TALK = { agent: 'mine', prompt: 'Go.' };

const workflowOf = (steps) => ({
  workspace: 'directory',
  agents: { mine: { command: ['sh', '-c', SCRIPT] } },
  steps,
});

async function talk(steps) {
  const world = await World.create();
  const status = await (await world.startUnconfined(workflowOf(steps))).wait();
  const requests = world.ledger().map((line) => JSON.parse(line));
  return {
    requests,
    sessions: requests.map(({ session }) => session),
    outputOf: (path) => stepOf(status, path).output,
  };
}

test('`previous.ID` takes up the conversation of another step in the pass before', async () => {
  const steps = { a: { ...TALK, continue: 'previous.b' }, b: { ...TALK, needs: 'a' } };
  const { sessions, outputOf } = await talk({ twice: { loop: { max: 2 }, steps } });
  expect(sessions).toEqual([undefined, undefined, outputOf('twice[0].b'), undefined]);
});

test('a conversation leaves loops and branches from their last pass, whatever their output', async () => {
  const inner = { loop: { max: 2 }, output: 'own', steps: { code: TALK } };
  const { sessions, outputOf } = await talk({
    outer: { steps: { inner }, output: 'own' },
    after: { ...TALK, needs: 'outer', continue: 'outer.inner.code' },
  });
  expect(sessions).toEqual([undefined, undefined, outputOf('outer.inner[1].code')]);
});

test.for([
  ['the loop', { if: 'false', loop: { max: 2 }, steps: { code: TALK } }],
  ['the branch', { if: 'false', steps: { code: TALK } }],
  ['the agent', { loop: { max: 1 }, steps: { code: { ...TALK, if: 'false' }, other: { run: 'true' } } }],
])('a new conversation starts if %s was skipped', async ([, fix]) => {
  const after = { ...TALK, needs: 'fix', join: 'always', continue: 'fix.code' };
  expect((await talk({ fix, after })).sessions).toEqual([undefined]);
});

test.for([
  ['previous.after', { steps: { code: TALK } }, /No loop around this/],
  ['fix', { steps: { code: TALK } }, /Name the agent among them, as `fix.ID`/],
  ['fix.cdoe', { steps: { code: TALK } }, /Did you mean `code`/],
  ['fix.code', { steps: { code: { run: 'true' } } }, /holds no conversation/],
  ['fix.code', { each: '[1, 2]', steps: { code: TALK } }, /not in a loop or a plain branch/],
])('`continue: %s` after %j is refused at load', async ([from, fix, message]) => {
  const world = await World.create();
  const after = { ...TALK, needs: 'fix', continue: from };
  await expect(world.start(workflowOf({ fix, after }))).rejects.toThrow(message);
});

test('`run.shared` gives a prompt the folder that processes know as $PRAXIS_SHARED', async () => {
  const { requests, outputOf } = await talk({
    where: { run: 'echo "$PRAXIS_SHARED"' },
    ask: { agent: 'mine', prompt: 'Write to ${{ run.shared }}.' },
  });
  expect(requests[0].prompt).toContain(`Write to ${outputOf('where') as string}.`);
});
