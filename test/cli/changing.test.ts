import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Challenge } from '../../src/protocol/views.ts';
import { BIN, project, startProgram, type Project } from '../support/cli.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { untilFile } from '../support/world.ts';
import { decide, errorCode, ESC, parsed, runUntilWaiting } from './fixtures.ts';

const flow = (second: string): string => `
limits: { cost: $20 }
steps:
  one: { run: echo one >> ledger, maxCost: $12 }
  two: { needs: one, run: ${second} }
  rest: { needs: two, wait: { signal: go } }
`;
const OLD = flow('echo old >> ledger');
const NEW = flow('echo new >> ledger');

async function begin(files: Record<string, string> = {}): Promise<{ here: Project; id: string }> {
  const here = project({ 'w.yaml': OLD, 'new.yaml': NEW, ...files });
  return { here, id: await runUntilWaiting(here, 'w.yaml') };
}

const ledger = (here: Project): string => readFileSync(join(here.cwd, 'ledger'), 'utf8');
const statusOf = async (here: Project, id: string) => parsed(await here.praxis(['wait', id, '--json']));

test('a dry run shows the review to nobody in particular, and the change then needs --repeat', async () => {
  const { here, id } = await begin();
  const shown = await here.praxis(['change', id, 'new.yaml', '--dry-run', '--reason', `a${ESC}[2Jb`]);
  expect(shown.code).toBe(0);
  expect(shown.stdout).toMatch(/a␛\[2Jb[^]*│ -.*echo old.*\n│ \+.*echo new[^]*\$12\.00 of \$20\.00/);
  expect(shown.stdout).toMatch(/external steps again:\n {2}two\n\nNothing was changed/);
  const dry = await here.praxis(['change', id, 'new.yaml', '--dry-run', '--json']);
  const { materialDigest } = parsed<Challenge>(dry);

  const args = ['change', id, 'new.yaml', '--json'];
  expect(errorCode(await decide(here, args))).toBe('REPEAT_UNCONFIRMED');
  expect((await statusOf(here, id)).run.revision).toBe(1);
  expect((await decide(here, [...args, '--repeat', 'two', '--material', materialDigest])).code).toBe(0);
  await statusOf(here, id);
  expect(ledger(here)).toBe('one\nold\nnew\n');
  expect((await here.praxis(['status', id])).stdout).toMatch(/^Revision +2$/m);
  expect((await here.praxis(['report', id])).stdout).toContain('- Revision: 2');
});

test('a proposal waits in the inbox; approving one repeats, rejecting does not, and the rest go stale', async () => {
  const { here, id } = await begin();
  for (const _ of [1, 2, 3])
    expect((await here.praxis(['change', id, 'new.yaml', '--propose'])).code).toBe(0);
  for (const args of [['inbox'], ['status', id], ['report', id]])
    expect((await here.praxis(args)).stdout).toContain(`praxis approve ${id} @change.2`);

  const rejected = await decide(here, ['reject', id, '@change.1', '--reason', 'no']);
  expect(rejected).toMatchObject({ code: 0, stdout: expect.stringContaining('An approval would run') });
  expect((await decide(here, ['approve', id, '@change.2'])).stderr).toContain('--repeat two');
  expect((await decide(here, ['approve', id, '@change.2', '--repeat', 'two'])).code).toBe(0);
  const stale = await decide(here, ['approve', id, '@change.3', '--json']);
  expect([stale.code, errorCode(stale)]).toEqual([1, 'STALE_PROPOSAL']);
});

test('a bad file exits 2 with its line, and a change of the contract 1', async () => {
  const { here, id } = await begin({
    'bad.yaml': NEW.replace('needs: one', 'neds: one'),
    'rich.yaml': NEW.replace('$20', '$99'),
  });
  const bad = await here.praxis(['change', id, 'bad.yaml']);
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('bad.yaml:5') });
  const rich = await here.praxis(['change', id, 'rich.yaml', '--dry-run']);
  expect(rich).toMatchObject({ code: 1, stderr: expect.stringContaining('praxis limit') });
  expect((await here.praxis(['change', id, 'new.yaml', '--propose', '--dry-run'])).code).toBe(2);
});

test('a change names the hold that it leaves, and that command finishes the run', async () => {
  const { here, id } = await begin({ 'w.yaml': flow('exit 1, effect: none') });
  const { stdout } = await decide(here, ['change', id, 'new.yaml']);
  expect(stdout).toMatch(new RegExp(`two is held[^]*praxis retry ${id} two\n[^]*praxis wait ${id}`));
  expect((await here.praxis(['retry', id, 'two'])).code).toBe(0);
  await statusOf(here, id);
  expect(ledger(here)).toBe('one\nnew\n');
});

test('a piped run tells of a change, and of what is kept in a branch that it opens again', async () => {
  const nested = (word: string): string => `
steps:
  slow: { run: '${untilFile('go')}', effect: none }
  part:
    steps:
      one: { run: echo one }
      two: { needs: one, run: echo ${word}, effect: none }
`;
  const here = project({ 'w.yaml': nested('old'), 'new.yaml': nested('new') });
  const running = startProgram(process.execPath, [BIN, 'run', 'w.yaml'], here);
  const [, id] = await running.sees(/is running as (\w+)\.[^]*part succeeded/);
  await decide(here, ['change', id!, 'new.yaml', '--reason', 'Newer']);
  await running.sees(
    /proposed @change\.1: Newer[^]*revision 2 took effect[^]*part\.one is kept[^]*part\.two \| new/,
  );
  writeFileSync(join(here.cwd, 'go'), '');
  expect((await running.ended).code).toBe(0);
});

test('status shows a change that waits for a step to settle', async () => {
  const { here, id } = await begin({ 'w.yaml': flow('kill -9 $$') });
  await decide(here, ['change', id, 'new.yaml', '--repeat', 'two']);
  expect((await here.praxis(['status', id])).stdout).toMatch(/^Revision +1; @change\.1 is approved/m);
});

test('replace refuses an agent that is not installed, and hands over to one that is', async () => {
  const here = project();
  const agents = {
    ...scriptedAgent(`return 'taken over';`).agents,
    first: { command: ['false'] },
    absent: { command: ['no-such-agent-program'] },
  };
  const steps = {
    hear: { wait: { signal: 'go' } },
    work: { needs: 'hear', agent: 'first', access: 'read', prompt: 'Work.' },
  };
  writeFileSync(join(here.cwd, 'w.json'), JSON.stringify({ agents, steps }));
  const id = parsed(await decide(here, ['run', 'w.json', '--unconfined', '--json'])).workOrderId;
  const absent = await decide(here, ['replace', id, '--agent', 'absent', '--json']);
  expect([absent.code, errorCode(absent)]).toEqual([1, 'AGENT_UNAVAILABLE']);
  expect((await decide(here, ['replace', id, 'work', '--agent', 'scripted'])).code).toBe(0);
  await here.praxis(['signal', id, 'go']);
  expect((await statusOf(here, id)).steps.find(({ path }) => path === 'work')?.output).toBe('taken over');
});
