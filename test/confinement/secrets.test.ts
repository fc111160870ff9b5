import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { needs } from '../support/needs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { statuses, stepOf } from '../support/world.ts';
import { errorOf, Machine } from './machine.ts';

const SECRET = 'hunter2-c0rrect-h0rse';
const secrets = ['TOKEN'];
const IN_TWO_CHUNKS = 'printf %s "${TOKEN:0:9}"; sleep 0.1; echo "${TOKEN:9}"';

const FUNCTIONS = `
  import { writeFileSync } from 'node:fs';
  import { setTimeout as sleep } from 'node:timers/promises';
  export async function leak(_, { secrets: { TOKEN }, artifacts }) {
    process.stdout.write(TOKEN.slice(0, 9));
    await sleep(100);
    process.stdout.write(TOKEN.slice(9));
    writeFileSync(artifacts + '/note', TOKEN);
    return { token: TOKEN };
  }
  export const large = () => process.env.TOKEN.repeat(10000);
  export function fail() { throw new Error('Bad ' + process.env.TOKEN); }`;

test('only the variables that a step declares arrive', async (context) => {
  needs(context, 'bubblewrap');
  const machine = await Machine.create({
    files: { 'env.mjs': 'export default () => Object.keys(process.env);' },
  });
  Object.assign(machine.env, { TOKEN: SECRET, STRAY: 'stray-value', ANTHROPIC_API_KEY: 'stray-key' });
  const steps = {
    plain: { run: 'compgen -e' },
    declares: { run: 'compgen -e', secrets, env: { OWN: '1' } },
    call: { call: './project/env.mjs' },
  };
  for (const sandbox of [true, false]) {
    const outputs = await machine.outputs({ sandbox, steps });
    const unusual = (name: string): string[] =>
      String(outputs[name])
        .split(/[\n,]/)
        .filter((variable) => !/^(PRAXIS_\w+|PATH|HOME|PWD|SHLVL)$/.test(variable));
    expect(Object.keys(steps).map(unusual)).toEqual([[], ['OWN', 'TOKEN'], []]);
  }
  await machine.cli('stop');
  expect(machine.homeFilesWith('stray-')).toEqual([]);
});

test.for([true, false])(
  'with sandbox %s, a printed secret is in no file of the home',
  async (sandbox, context) => {
    if (sandbox) needs(context, 'bubblewrap');
    const machine = await Machine.create({ files: { 'leak.mjs': FUNCTIONS } });
    machine.env.TOKEN = SECRET;
    const status = await machine.run({
      sandbox,
      steps: {
        chunks: { run: `${IN_TWO_CHUNKS}; (${IN_TWO_CHUNKS}) >&2`, secrets },
        files: { run: 'yes "$TOKEN" | head -n 50000 | tee "$PRAXIS_ARTIFACTS/$TOKEN"', secrets },
        schema: { run: 'echo "$TOKEN"', schema: { type: 'number' }, secrets, onFailure: 'continue' },
        call: { call: './project/leak.mjs#leak', secrets },
        large: { call: './project/leak.mjs#large', secrets },
        throws: { call: './project/leak.mjs#fail', secrets, onFailure: 'continue' },
      },
    });
    expect(statuses(status)).toMatchObject({ files: 'succeeded', large: 'succeeded', schema: 'failed' });
    expect([stepOf(status, 'chunks').output, stepOf(status, 'call').output]).toEqual([
      '***',
      { token: '***' },
    ]);
    expect(errorOf(status, 'throws')).toBe('Bad ***');
    for (const step of ['chunks', 'call']) expect(await machine.log(status, step)).toContain('***');
    for (const view of ['status', 'history', 'report', 'logs']) {
      expect((await machine.cli(view, status.workOrderId, '--json')).stdout).not.toContain(SECRET);
    }
    // Once while the function's worker still runs, and once with the database closed.
    expect(machine.homeFilesWith(SECRET)).toEqual([]);
    await machine.cli('stop');
    expect(machine.homeFilesWith(SECRET)).toEqual([]);
  },
);

test('a secret that an agent says, or that its shell prints, is not even in its transcript', async (context) => {
  needs(context, 'bubblewrap');
  needs(context, 'claude');
  const machine = await Machine.create({ git: true });
  const model = await startModelServer(({ toolResults, userText }) => {
    if (userText.includes('Again')) return { text: `Earlier: ${toolResults.join()}` };
    return toolResults.length > 0
      ? { text: `Saw ${toolResults.join()}` }
      : { tool: 'Bash', input: { command: 'echo "$TOKEN"' } };
  });
  onTestFinished(() => model.close());
  Object.assign(machine.env, {
    TOKEN: SECRET,
    ANTHROPIC_API_KEY: 'dummy-key-for-tests',
    ANTHROPIC_BASE_URL: model.url,
  });
  const reader = { access: 'read', prompt: 'Show it' };
  const outputs = await machine.outputs({
    ...scriptedAgent(`const { TOKEN } = process.env;
      say({ type: 'text', text: TOKEN.slice(0, 9) });
      say({ type: 'text', text: TOKEN.slice(9) });
      await call('0.01');
      return TOKEN;`),
    steps: {
      own: { ...reader, agent: 'scripted', secrets },
      first: { ...reader, agent: 'claude', secrets },
      second: { ...reader, agent: 'claude', needs: 'first', continue: 'first', prompt: 'Again' },
    },
  });
  expect(outputs).toMatchObject({
    own: '***',
    first: 'Saw ***',
    second: `Earlier: ${'*'.repeat(SECRET.length)}`,
  });
  await machine.cli('stop');
  expect(machine.homeFilesWith('Show it').filter((path) => path.includes('sessions'))).toHaveLength(2);
  expect([SECRET, 'dummy-key-for-tests'].flatMap((secret) => machine.homeFilesWith(secret))).toEqual([]);
});
