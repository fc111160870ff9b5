// The command as a running agent meets it, and an agent's question as a person does.

import { expect, test } from 'vitest';
import { BIN, praxis } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, PASSPHRASE, stepOf, World } from '../support/world.ts';
import { ESC, HELLO, parsed } from './fixtures.ts';

/** Each line, by the request that the journal should name. */
const LINES = {
  approve: 'approve ID review',
  reject: 'reject ID review --reason no',
  answer: 'answer ID review yes',
  limit: 'limit ID --cost 99',
  reconcile: 'reconcile ID review --applied --note seen',
  invalidate: 'invalidate ID --reason no',
  retry: 'retry ID review',
  resume: 'resume ID --unconfined',
  rerun: 'rerun ID',
  signal: 'signal ID go',
  cancel: 'cancel ID review',
  enroll: 'enroll',
  waive: 'doctor --unconfined',
  start: 'run hello.yaml --unconfined',
  schedule: 'schedule add hello.yaml --every 1h',
  stop: 'stop',
};

test('inside a step, with no home and no passphrase, each command shows the refusal that is recorded', async (context) => {
  needs(context, 'bubblewrap');
  const world = await World.create({ files: { 'hello.yaml': HELLO } });
  const agent = scriptedAgent(`
    return ${JSON.stringify(Object.values(LINES))}.map((line) => {
      const args = [${JSON.stringify(BIN)}, ...line.replace('ID', prompt).split(' ')];
      const { status, stderr } = require('node:child_process').spawnSync(process.execPath, args, { encoding: 'utf8' });
      return status + ' ' + stderr;
    });`);
  const steps = {
    review: { approve: '?' },
    pushy: { agent: 'scripted', access: 'read', prompt: '${{ run.id }}' },
  };
  const { work, status } = await world.run({ ...agent, steps });
  const requests = Object.keys(LINES).map((type) => `"${type}"`);
  expect(stepOf(status, 'pushy').output).toEqual(
    requests.map((request) => expect.stringMatching(`^1 .*${request}`)),
  );
  expect((await world.history(work, 'attempt.refused')).map(({ event }) => event.request)).toEqual(requests);
  expect(gatesOf(status)).toEqual(['review']);
});

test("an agent's question is shown as text, and the command that is printed with it answers it", async () => {
  const world = await World.create();
  const agent = scriptedAgent(`
    if (answers) return answers[0].answer;
    const body = JSON.stringify({ type: 'ask', question: 'How many\\u001b[2J spaces?' });
    const headers = { authorization: 'Bearer ' + process.env.PRAXIS_TOKEN, 'content-length': body.length };
    const request = { socketPath: process.env.PRAXIS_SOCKET, method: 'POST', path: '/engine/v1/step', headers };
    await new Promise((replied) => require('node:http').request(request, replied).end(body));
    return 'Unanswered.';`);
  const work = await world.startUnconfined({
    ...agent,
    steps: { curious: { agent: 'scripted', access: 'read', prompt: 'Go' } },
  });
  const cli = (...args: string[]) => praxis(args, { home: world.home, stdin: PASSPHRASE });
  const waiting = await cli('wait', work.id);
  expect(waiting).toMatchObject({
    code: 3,
    stdout: expect.stringContaining(`praxis answer ${work.id} curious`),
  });
  const { stdout } = await cli('status', work.id);
  expect(stdout).toMatch(/curious needs an answer\n +How many spaces\?/);
  expect(stdout + waiting.stdout).not.toContain(ESC);

  expect(await cli('answer', work.id, 'curious', '4', '--passphrase-stdin')).toMatchObject({ code: 0 });
  expect(stepOf(parsed(await cli('wait', work.id, '--json')), 'curious').output).toBe('4');
});
