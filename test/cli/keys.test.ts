// Keys that are pressed while the tree of steps is on a real pseudo-terminal.

import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { project, type Project, type StartedCli } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { untilFile } from '../support/world.ts';
import { decide, ESC, PASSPHRASE } from './fixtures.ts';
import { CTRL_C, CTRL_Z, ENTER, inShell, needsTerminal, onTerminal, PRAXIS, UP } from './terminal.ts';

beforeEach(needsTerminal);

const STRAY = `zzz${ENTER}${ENTER}`;
const RUN = `${PRAXIS} run w.yaml`;

const slowProject = (more: object = {}): Project =>
  project({ 'w.yaml': JSON.stringify({ steps: { slow: { run: untilFile('go') }, ...more } }) });
const release = ({ cwd }: Project): void => writeFiles(cwd, { go: '' });
const read = ({ cwd }: Project, file: string): string => readFileSync(`${cwd}/${file}`, 'utf8');
const frame = (terminal: StartedCli): Promise<unknown> => terminal.sees(/[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] slow/);

/** Frames that are on their way prove nothing, so several are awaited. */
async function typeIntoTree(terminal: StartedCli, keys: string): Promise<void> {
  await frame(terminal);
  terminal.child.stdin.write(keys);
  for (let seen = 0; seen < 3; seen++) await frame(terminal);
}

function expectCursor(screen: string): void {
  expect(screen.lastIndexOf(`${ESC}[?25h`)).toBeGreaterThan(screen.lastIndexOf(`${ESC}[?25l`));
}

test.for([
  ['the terminal', RUN],
  ['a pipe', `echo ${PASSPHRASE} | ${RUN} --unconfined --passphrase-stdin`],
])('keys do not reach the tree, and are left to the shell, when stdin is %s', async ([, command]) => {
  const here = slowProject();
  const terminal = inShell(
    here,
    `stty erase '#'; stty -g > found; ${command} && stty -g > left && head -n 1 > typed`,
  );
  await typeIntoTree(terminal, STRAY);
  release(here);
  const { code, stdout } = await terminal.ended;
  expect(code).toBe(0);
  expect(stdout).not.toContain('zzz');
  expect(read(here, 'left')).toBe(read(here, 'found'));
  expect(read(here, 'typed')).toBe('zzz\n');
});

test('keys from before a question do not answer it', async () => {
  const here = slowProject({ review: { needs: 'slow', approve: 'Ship it?' } });
  await decide(here, ['enroll']);
  const terminal = onTerminal(here, ['run', 'w.yaml']);
  await typeIntoTree(terminal, STRAY + UP);
  release(here);
  await terminal.answer(/Later/, UP + ENTER);
  const [next] = await terminal.sees(/Left for later|Your passphrase|Why\?/);
  expect(next).toBe('Left for later');
  expect((await terminal.ended).code).toBe(3);
});

test('keys are kept from the tree that follows a question', async () => {
  const here = slowProject({ review: { approve: 'Ship it?' } });
  const terminal = inShell(here, `stty -g > found; ${RUN}; stty -g > left`);
  await terminal.answer(/Later/, UP + ENTER);
  await terminal.sees(/Left for later/);
  await typeIntoTree(terminal, STRAY);
  release(here);
  expect((await terminal.ended).stdout).not.toContain('zzz');
  expect(read(here, 'left')).toBe(read(here, 'found'));
});

test('Ctrl-C pauses, and leaves the terminal as it was found', async () => {
  const here = slowProject();
  const terminal = inShell(here, `trap : INT; stty -g > found; ${RUN}; echo code $?; stty -g > left`);
  await typeIntoTree(terminal, STRAY);
  terminal.child.stdin.write(CTRL_C);
  await terminal.sees(/praxis resume/);
  release(here);
  const { stdout } = await terminal.ended;
  expect(stdout).toContain('code 3');
  expect(stdout).not.toContain('^C');
  expect(read(here, 'left')).toBe(read(here, 'found'));
});

test('a signal that ends the command leaves the terminal as it was found', async () => {
  const here = slowProject();
  const terminal = inShell(
    here,
    `stty -g > found; sh -c 'echo $$ > pid; exec "$@"' - ${RUN}; stty -g > left`,
  );
  await frame(terminal);
  process.kill(Number(read(here, 'pid')), 'SIGTERM');
  expectCursor((await terminal.ended).stdout);
  expect(read(here, 'left')).toBe(read(here, 'found'));
});

test('Ctrl-Z gives the terminal back, and fg takes it again', async () => {
  const here = slowProject();
  const terminal = inShell(
    here,
    `set -m; stty -g > found; ${RUN}; stty -g > between; echo suspended; fg; stty -g > left`,
  );
  await frame(terminal);
  terminal.child.stdin.write(CTRL_Z);
  expect((await terminal.sees(/[^]*suspended/))[0]).toContain(`${ESC}[?25h`);
  // What the shell has printed meanwhile is not drawn over.
  expect((await terminal.sees(/[^]*?slow/))[0]).not.toContain(`${ESC}[2K`);
  await typeIntoTree(terminal, STRAY);
  release(here);
  expect((await terminal.ended).stdout).not.toContain('zzz');
  expect([read(here, 'between'), read(here, 'left')]).toEqual([read(here, 'found'), read(here, 'found')]);
});

test('in the background it runs to its end, and leaves the keys alone', async () => {
  const here = slowProject();
  const terminal = inShell(here, `set -m; ${RUN} & read line; wait $!`);
  await typeIntoTree(terminal, STRAY);
  release(here);
  expect(await terminal.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('zzz') });
});

test.for([
  ['alone', RUN],
  ['under a wrapper', `sh -c '"$@"; exit $?' - ${RUN}`],
])('Ctrl-Z at a question stops the command %s, and fg asks again', async ([, command]) => {
  const here = project({ 'w.yaml': 'steps: { review: { approve: Ship it? } }' });
  const terminal = inShell(here, `set -m; stty -g > found; ${command}; stty -g > between; fg`);
  await terminal.answer(/Later/, CTRL_Z);
  await terminal.answer(/Later/, UP + ENTER);
  expect(await terminal.ended).toMatchObject({ code: 3, stdout: expect.stringContaining('Left for later') });
  expect(read(here, 'between')).toBe(read(here, 'found'));
});
