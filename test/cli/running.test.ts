import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, homelessProject, project, startProgram, type Project } from '../support/cli.ts';
import { addressIn } from '../support/files.ts';
import { errorCode, ESC, GATED, HELLO, parsed, runUntilWaiting } from './fixtures.ts';

/** Its first step goes on until the test creates the file `go`. */
const UNTIL_GO = `
steps:
  slow: { run: 'echo begun; until test -e go; do sleep 0.05; done; echo over', effect: idempotent }
  after: { needs: slow, run: echo finally }
`;

function coordinatorPid({ home }: Project): number {
  return addressIn(home).pid;
}

test('piped, the smallest workflow says hi in plain lines', async () => {
  const result = await project({ 'w.yaml': HELLO }).praxis(['run', 'w.yaml']);
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(result.stdout).toMatch(/^hello \| hi$[^]*completed/m);
  expect(result.stdout).not.toContain(ESC);
});

test('a workflow runs by its name, and an input stays data', async () => {
  const here = project({
    '.praxis/workflows/hello.yaml': `
      inputs: { name: { type: string } }
      steps:
        greet: { run: 'echo "Hello, $NAME"', env: { NAME: '\${{ inputs.name }}' } }
        shout: { needs: greet, run: tr a-z A-Z, stdin: '\${{ steps.greet.output }}' }`,
  });
  const status = parsed(await here.praxis(['run', 'hello', '-i', 'name=a=b $(x)', '--json']));
  expect(status.steps.find(({ path }) => path === 'shout')?.output).toBe('HELLO, A=B $(X)');
});

test('the exit code tells a failed run from one that waits, and a cancelled one', async () => {
  const here = project({
    'gated.yaml': GATED,
    'fails.yaml': 'steps: { a: { run: echo oops >&2; exit 7, onFailure: fail } }',
  });
  expect(await here.praxis(['run', 'fails.yaml'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('| oops'),
  });
  const waiting = await here.praxis(['run', 'gated.yaml']);
  expect(waiting.code).toBe(3);
  const id = /praxis approve (\S+)/.exec(waiting.stdout)![1]!;
  expect(await here.praxis(['status', id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`praxis approve ${id}`),
  });
  expect((await here.praxis(['cancel', id])).code).toBe(0);
  expect((await here.praxis(['wait', id])).code).toBe(1);
});

test('every reading command prints one JSON value', async () => {
  const here = project({ 'w.yaml': GATED });
  const id = await runUntilWaiting(here, 'w.yaml');
  const json = async (...args: string[]): Promise<unknown> => parsed(await here.praxis([...args, '--json']));
  expect(await json('status', id)).toMatchObject({ workOrderId: id, gates: [{ step: 'review' }] });
  expect(await json('list')).toMatchObject({ workOrders: [{ workOrderId: id }] });
  expect(await json('inbox')).toMatchObject({ workOrders: [{ gates: [{ step: 'review' }] }] });
  expect(await json('why', id)).toHaveProperty('reasons.0.commands.0');
  expect(await json('history', id)).toHaveProperty('entries.0.text');
  expect(await json('logs', id)).toMatchObject({ logs: [{ step: 'draft', text: 'a draft\n' }] });
  expect(await json('report', id)).toMatchObject({ outcome: 'needs a decision' });
  const unknown = await here.praxis(['status', 'nope', '--json']);
  expect([unknown.code, errorCode(unknown)]).toEqual([1, 'NOT_FOUND']);
});

test('control sequences that a step prints reach only a piped log', async () => {
  const here = project({ 'w.yaml': "steps:\n  a:\n    run: printf '\\033[2Jwiped\\342\\200\\256\\n'" });
  const run = await here.praxis(['run', 'w.yaml']);
  const id = parsed<{ workOrders: { workOrderId: string }[] }>(await here.praxis(['list', '--json']))
    .workOrders[0]!.workOrderId;
  for (const { stdout } of [run, await here.praxis(['status', id]), await here.praxis(['report', id])]) {
    expect(stdout).toContain('wiped');
    expect(stdout).not.toContain(ESC);
    expect(stdout).not.toContain('\u202e');
  }
  expect((await here.praxis(['logs', id, 'a'])).stdout).toBe(`${ESC}[2Jwiped\u202e\n`);
});

test('--detach prints the id, and logs --follow streams until the end', async () => {
  const here = project({ 'w.yaml': UNTIL_GO });
  const id = (await here.praxis(['run', 'w.yaml', '--detach'])).stdout.trim();
  const logs = startProgram(process.execPath, [BIN, 'logs', id, '--follow'], here);
  await logs.sees(/begun/);
  writeFileSync(join(here.cwd, 'go'), '');
  expect(await logs.ended).toMatchObject({ code: 0, stdout: 'begun\nover\nfinally\n' });
});

test('run outlives its coordinator', async () => {
  const here = project({ 'w.yaml': UNTIL_GO });
  const run = startProgram(process.execPath, [BIN, 'run', 'w.yaml'], here);
  await run.sees(/slow/);
  process.kill(coordinatorPid(here), 'SIGKILL');
  writeFileSync(join(here.cwd, 'go'), '');
  const { code, stdout } = await run.ended;
  expect(code).toBe(0);
  expect(stdout.match(/\| finally/g)).toHaveLength(1);
});

test('Ctrl-C pauses, and the printed command goes on', async () => {
  const here = project({ 'w.yaml': UNTIL_GO });
  const run = startProgram(process.execPath, [BIN, 'run', 'w.yaml'], here);
  await run.sees(/slow/);
  run.child.kill('SIGINT');
  const { code, stdout } = await run.ended;
  expect(code).toBe(3);
  const id = /praxis resume (\w+)/.exec(stdout)![1]!;
  writeFileSync(join(here.cwd, 'go'), '');
  expect(parsed(await here.praxis(['wait', id, '--json'])).run.state).toBe('PAUSED');
  await here.praxis(['resume', id]);
  expect(await here.praxis(['wait', id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('finally'),
  });
});

test('serve is the coordinator, and a second one declines', async () => {
  const here = project();
  const serving = startProgram(process.execPath, [BIN, 'serve'], here);
  await serving.sees(/\n/);
  expect(coordinatorPid(here)).toBe(serving.child.pid);
  expect(await here.praxis(['serve'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${serving.child.pid}`),
  });
  expect(parsed(await here.praxis(['stop', '--json']))).toEqual({ stopped: true });
  expect((await serving.ended).code).toBe(0);
});

test('demo --yes does all that it claims, with no git identity, and leaves nothing behind', async () => {
  const here = homelessProject();
  const result = await here.praxis(['demo', '--yes'], { env: { HOME: here.cwd, TMPDIR: here.cwd } });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(result.stdout).toMatch(/made up[^]*kill -9 \d+[^]*│ \+ {2}return[^]*✓ Praxis ran the tests itself/);
  expect(readdirSync(here.cwd).filter((name) => name !== 'node-compile-cache')).toEqual([]);
  expect(readdirSync(join(here.home, '..'))).toEqual(['project']);
});
