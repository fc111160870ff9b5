// Sessions on a real pseudo-terminal.

import { beforeEach, expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { decide, ESC, GATED, parsed, PASSPHRASE, runUntilWaiting } from './fixtures.ts';
import { DOWN, ENTER, needsTerminal, onTerminal, UP } from './terminal.ts';

beforeEach(needsTerminal);

test('run asks in place, enrols at the first decision, and never shows the passphrase', async () => {
  const terminal = onTerminal(project({ 'w.yaml': GATED }), ['run', 'w.yaml']);
  await terminal.answer(/a draft[^]*Later/, ENTER);
  await terminal.answer(/first decision[^]*Choose a passphrase[^]*Choose a passphrase/, PASSPHRASE + ENTER);
  await terminal.answer(/Type it again/, PASSPHRASE + ENTER);
  const { code, stdout } = await terminal.ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/✓ ship .*shipped/);
  expect(stdout).not.toContain(PASSPHRASE);
});

test('"later" leaves the gate open, and prints the command that decides it', async () => {
  const terminal = onTerminal(project({ 'w.yaml': GATED }), ['run', 'w.yaml']);
  await terminal.answer(/Later/, UP + ENTER);
  expect(await terminal.ended).toMatchObject({ code: 3, stdout: expect.stringContaining('praxis approve') });
});

test('a question is withdrawn when it is decided elsewhere', async () => {
  const here = project({ 'w.yaml': GATED });
  const id = await runUntilWaiting(here, 'w.yaml');
  const terminal = onTerminal(here, ['wait', id]);
  await terminal.sees(/Later/);
  await decide(here, ['approve', id]);
  expect(await terminal.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('settled elsewhere'),
  });
});

test('inbox takes two decisions under one verification, after a mistyped passphrase', async () => {
  const here = project({ 'w.yaml': GATED });
  await decide(here, ['enroll']);
  const ids = [await runUntilWaiting(here, 'w.yaml'), await runUntilWaiting(here, 'w.yaml')];
  const terminal = onTerminal(here, ['inbox']);
  await terminal.answer(/1 of 2[^]*Later/, ENTER);
  await terminal.answer(/Your passphrase/, `mistyped${ENTER}`);
  await terminal.answer(/✗[^]*Your passphrase/, PASSPHRASE + ENTER);
  await terminal.answer(/2 of 2[^]*Later/, DOWN + ENTER);
  expect((await terminal.ended).code).toBe(0);
  for (const id of ids)
    expect(parsed(await here.praxis(['wait', id, '--json'])).disposition).toBe('COMPLETED');
});

test('logs cannot steer the terminal', async () => {
  const here = project({ 'w.yaml': "steps:\n  a:\n    run: printf 'one\\033[2Jtwo\\a'" });
  const { workOrderId } = parsed(await here.praxis(['run', 'w.yaml', '--json']));
  const { stdout } = await onTerminal(here, ['logs', workOrderId]).ended;
  expect(stdout).toContain('onetwo␇');
  expect(stdout).not.toContain(ESC);
});

test('a hold is mended in place, and a limit that is too low is asked for again', async () => {
  const here = project({
    'w.yaml':
      'limits: { cost: $1 }\nsteps: { a: { run: "true", maxCost: $1 }, b: { needs: a, run: echo paid } }',
  });
  await decide(here, ['enroll']);
  const terminal = onTerminal(here, ['run', 'w.yaml']);
  await terminal.answer(/is held: LIMIT[^]*Later/, UP + ENTER);
  await terminal.answer(/new cost limit/, `0.50${ENTER}`);
  await terminal.answer(/already used[^]*Later/, UP + ENTER);
  await terminal.answer(/new cost limit/, `2${ENTER}`);
  await terminal.answer(/Your passphrase/, PASSPHRASE + ENTER);
  expect(await terminal.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/✓ b .*paid/) });
});

test('a proposed change is approved in place, with its repeats, and the hold that it leaves is released', async () => {
  const flow = (first: string, second: string): string =>
    `steps: { send: { run: ${first} }, mend: { needs: send, run: ${second}, effect: none } }`;
  const here = project({ 'w.yaml': flow('echo old', 'exit 1'), 'new.yaml': flow('echo new', 'echo mended') });
  await decide(here, ['enroll']);
  const id = await runUntilWaiting(here, 'w.yaml');
  await here.praxis(['change', id, 'new.yaml', '--propose']);
  const terminal = onTerminal(here, ['wait', id]);
  await terminal.answer(/\+.*echo new[^]*An approval would run[^]*Later/, ENTER);
  await terminal.answer(/Run 1 finished external step again/, 'y');
  await terminal.answer(/Your passphrase/, PASSPHRASE + ENTER);
  await terminal.answer(/Release the hold[^]*Later/, UP + ENTER);
  expect(await terminal.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('mended') });
});
