import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Job, Task } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import { Bench, isTicking, PATIENTLY, read, shell, STUBBORN_TICKER, untilTicking, write } from './harness.ts';

const TICKING = `trap '' TERM; ${STUBBORN_TICKER} sleep 600`;
const SPINNING = `import { execSync } from 'node:child_process';
  import { appendFileSync } from 'node:fs';
  export default (command) => {
    execSync(command);
    for (let next = 0; ; ) if (Date.now() > next) { appendFileSync('ticks', '.'); next = Date.now() + 20; }
  };`;

function standInCoordinator(bench: Bench, task: Task): ChildProcessWithoutNullStreams {
  const script = join(import.meta.dirname, 'stand-in-coordinator.ts');
  const child = spawn(process.execPath, [script, bench.home.root, JSON.stringify(task)]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

describe.for([false, true])('a step’s processes (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('are gone when a stop is reported, even those that left the session', async () => {
    const bench = new Bench({ confined });
    const step = bench.start(shell(TICKING));
    await untilTicking(bench.project);
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: true });
    expect(await isTicking(bench.project)).toBe(false);
  });

  test('may clear up when they are stopped', async () => {
    const bench = new Bench({ confined });
    const step = bench.start(shell(`trap 'echo tidy > note; exit 0' TERM; ${STUBBORN_TICKER} wait`));
    await untilTicking(bench.project);
    expect(await step.stop()).toMatchObject({ end: 'stopped' });
    expect(read(bench.project, 'note')).toBe('tidy\n');
  });

  test('never start when the stop comes first', async () => {
    const bench = new Bench({ confined });
    expect(await bench.start(shell('touch ran')).stop()).toMatchObject({ end: 'stopped', midEffect: false });
    expect(existsSync(join(bench.project, 'ran'))).toBe(false);
  });

  test.for<[string, Job]>([
    ['a command', shell(TICKING)],
    [
      'a function in a busy loop',
      { kind: 'call', module: 'spin.mjs', export: 'default', input: STUBBORN_TICKER },
    ],
  ])('die with the coordinator: %s', async ([, job]) => {
    const bench = new Bench({ confined });
    bench.pin({ 'spin.mjs': SPINNING });
    const coordinator = standInCoordinator(bench, bench.task(job));
    await untilTicking(bench.project);
    coordinator.kill('SIGKILL');
    await expect.poll(() => isTicking(bench.project), PATIENTLY).toBe(false);
  });

  test('are gone when the executor has closed', async () => {
    const bench = new Bench({ confined });
    const step = bench.start(shell(TICKING));
    await untilTicking(bench.project);
    await bench.executor.close();
    expect(await isTicking(bench.project)).toBe(false);
    expect(await step.result).toMatchObject({ end: 'interrupted' });
  });
});

test('a runner that dies interrupts its steps, once their processes are gone, and other work goes on', async () => {
  const bench = new Bench();
  bench.pin({
    'wait.mjs': `import { existsSync } from 'node:fs';
    export default async () => { while (!existsSync('go')) await new Promise((done) => setTimeout(done, 20)); };`,
  });
  const call = bench.start({ kind: 'call', module: 'wait.mjs', export: 'default', input: null });
  const runner = Number((await bench.sh('echo $PPID')).output);
  const unmarked = `exec env -i /bin/sh -c 'while :; do echo >> ticks; sleep 0.02; done'`;
  const step = bench.start(shell(`${STUBBORN_TICKER} ${unmarked}`));
  await untilTicking(bench.project);
  await bench.sh('true');

  process.kill(runner, 'SIGKILL');
  expect(await step.result).toMatchObject({ end: 'interrupted' });
  expect(await isTicking(bench.project)).toBe(false);
  expect(await bench.sh('touch go')).toMatchObject({ end: 'succeeded' });
  expect(await call.result).toMatchObject({ end: 'succeeded' });
});

test('a command that finished before its stop arrived keeps its result', async () => {
  const bench = new Bench();
  // The child holds the output open, so the attempt outlasts the shell.
  const step = bench.start(
    shell('(while kill -0 $$; do sleep 0.01; done; touch gone; sleep 600) 2>&- & echo done'),
  );
  await expect
    .poll(() => step.reports.length > 0 || existsSync(join(bench.project, 'gone')), PATIENTLY)
    .toBe(true);
  expect(await step.stop()).toMatchObject({ end: 'succeeded', output: 'done' });
});

test('a sweep ends what is left of the named attempts, and of this home only', async () => {
  const [bench, other] = [new Bench(), new Bench()];
  // A step's group is killed as it ends, so the ticker has to have left it by then.
  const leaveTicker = `${STUBBORN_TICKER} until [ -s ticks ]; do sleep 0.02; done`;
  await bench.sh(leaveTicker, { attemptId: 'same-id' });
  await other.sh(leaveTicker, { attemptId: 'same-id' });
  await Promise.all([untilTicking(bench.project), untilTicking(other.project)]);
  await bench.executor.sweep(['same-id']);
  expect(await isTicking(bench.project)).toBe(false);
  await untilTicking(other.project);
});

test('a step outlasts a coordinator that is frozen and thawed', async () => {
  const bench = new Bench();
  const job = shell('while [ ! -e go ]; do echo >> ticks; sleep 0.02; done; echo finished');
  const coordinator = standInCoordinator(bench, bench.task(job));
  await untilTicking(bench.project);
  coordinator.kill('SIGSTOP');
  await sleep(1500);
  write(bench.project, { go: '' });
  coordinator.kill('SIGCONT');
  const [line] = (await once(coordinator.stdout, 'data')) as [Buffer];
  expect(JSON.parse(line.toString())).toMatchObject({ end: 'succeeded', output: 'finished' });
});
