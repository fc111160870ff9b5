import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { artifactPath } from '../../src/protocol/home.ts';
import { needs } from '../support/needs.ts';
import { Bench, errorOf, handoff, PATIENTLY, read, shell } from './harness.ts';

describe.for([false, true])('a command (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('gives stdout less its last newline, and logs both streams', async () => {
    const step = new Bench({ confined }).start(shell('printf "a\\n\\n"; echo oops > /dev/stderr'));
    const result = await step.result;
    expect(result).toMatchObject({ end: 'succeeded', exitCode: 0, output: 'a\n' });
    expect(result.log).toContain('oops');
    expect(read(step.task.logFile)).toBe(result.log);
  });

  test('fails at a failing line, keeping what it printed', async () => {
    const result = await new Bench({ confined }).sh('echo before\n(exit 3)\necho after');
    expect(result).toMatchObject({ end: 'failed', error: { kind: 'exit' }, exitCode: 3, output: 'before' });
  });

  test('fails inside a pipe only with `shell: bash`', async () => {
    const bench = new Bench({ confined });
    expect(await bench.sh('yes | head -1')).toMatchObject({ end: 'succeeded', output: 'y' });
    expect(await bench.run({ ...shell('false | cat'), shell: 'bash' })).toMatchObject({ exitCode: 1 });
    expect(await bench.run({ ...shell('console.log(6 * 7)'), shell: 'node' })).toMatchObject({
      output: '42',
    });
    expect(await bench.run({ ...shell('true'), shell: 'no-such-shell' })).toMatchObject({ end: 'failed' });
  });

  test('is interrupted by a signal or an exit code above 128', async () => {
    const bench = new Bench({ confined });
    expect(await bench.sh('kill -9 $$')).toMatchObject({ end: 'interrupted' });
    expect(await bench.sh('exit 130')).toMatchObject({ end: 'interrupted' });
  });

  test('finishes when it reads stdin to its end, or leaves a child holding stdout', async () => {
    const bench = new Bench({ confined });
    expect(await bench.sh('cat; echo read')).toMatchObject({ end: 'succeeded', output: 'read' });
    expect(await bench.sh('sleep 600 & setsid sleep 600 & echo left')).toMatchObject({ output: 'left' });
  });

  test('receives awkward text as the same bytes', async () => {
    const bench = new Bench({ confined });
    const text = '\ufeff"a" \'b\'\n`touch canary` $(touch canary) $& @file ${{ inputs.x }}';
    const job = { ...shell('printf %s "$VALUE"; cat /dev/stdin'), env: { VALUE: [text] }, stdin: [text] };
    expect((await bench.run(job)).output).toBe(text + text);
    expect(readdirSync(bench.project)).toEqual([]);
  });

  test('gets only the variables that it declared', async () => {
    const credentials = { WANTED: 'wanted-value', OTHER: 'other', ANTHROPIC_API_KEY: 'key', GH_TOKEN: 'gh' };
    const result = await new Bench({ confined }).sh('env | cut -d= -f1', {
      credentials,
      permissions: { secrets: ['WANTED'] },
    });
    const names = (result.output as string)
      .split('\n')
      .filter((name) => !/^(PRAXIS_.*|PWD|SHLVL|_)$/.test(name));
    expect(names.sort()).toEqual(['HOME', 'PATH', 'WANTED']);
  });

  test('does not start without a declared secret', async () => {
    const result = await new Bench({ confined }).sh('true', { permissions: { secrets: ['TOKEN'] } });
    expect(result).toMatchObject({ end: 'unstarted', obstacle: 'CREDENTIAL_REQUIRED' });
  });

  test('has a secret masked everywhere, even when it is printed in two pieces', async () => {
    const bench = new Bench({ confined });
    const step = bench.start(
      shell('printf "<hunter"; sleep 0.3; echo "2-é>"; echo "x$TOKEN" > "$PRAXIS_ARTIFACTS/note"; sleep 0.3'),
      { credentials: { TOKEN: 'hunter2-é' }, permissions: { secrets: ['TOKEN'] } },
    );
    const result = await step.result;
    expect(result.output).toBe('<***>');
    expect(bench.stored(result.artifacts?.[0]).toString()).toBe('x***\n');
    expect(JSON.stringify(step.reports) + read(step.task.logFile)).not.toContain('hunter');
  });

  test.for([33 * 1024, 200 * 1024, 50 * 1024 * 1024])(
    'passes on %i bytes of multibyte text',
    async (size) => {
      const bench = new Bench({ confined });
      const count = Math.floor(size / 7);
      const digest = createHash('sha256').update('€😀'.repeat(count)).digest('hex');
      const made = await bench.run({ ...shell(`console.log('€😀'.repeat(${count}))`), shell: 'node' });
      expect(made.stored !== undefined).toBe(size > 64 * 1024);
      expect(made.log).not.toContain('\ufffd');

      const content = [made.stored ?? (made.output as string)];
      const path = join(bench.place.folder, 'inputs', 'big');
      const job = { ...shell('sha256sum; sha256sum < "$FILE"'), env: { FILE: [path] }, stdin: content };
      expect((await bench.run(job, { files: [{ path, content }] })).output).toBe(
        `${digest}  -\n${digest}  -`,
      );
    },
  );

  test('refuses a value that a variable cannot hold, naming the ways out', async () => {
    const bench = new Bench({ confined });
    for (const value of ['x'.repeat(200_000), 'a\0b']) {
      const result = await bench.run({ ...shell('true'), env: { VALUE: [value] } });
      expect(errorOf(result)).toMatch(/env\.VALUE.*`stdin`.*`outputFile`/);
    }
  });

  test('hands on its regular files, and no link or special file', async () => {
    const bench = new Bench({ confined });
    const made = await bench.sh(
      'cd "$PRAXIS_ARTIFACTS"; mkdir sub; echo hi > sub/a; ln -s /etc/hostname link; ln -s /etc etc; mkfifo fifo',
    );
    expect(made.artifacts?.map(({ name }) => name)).toEqual(['sub/a']);

    const source = `const [{ artifacts }] = require(process.env.PRAXIS_HANDOFF);
      process.stdout.write(require('fs').readFileSync(artifacts[0].path))`;
    const reader = bench.start({ ...shell(source), shell: 'node' }, { handoffs: [handoff(made)] });
    expect((await reader.result).output).toBe('hi');
    expect(reader.reports[0]).toEqual({ type: 'received' });
    await expect.poll(() => readdirSync(join(bench.place.folder, 'attempts')), PATIENTLY).toEqual([]);
  });

  test('does not start when a handed file was altered or is missing', async () => {
    const bench = new Bench({ confined });
    const made = await bench.sh('echo hi > "$PRAXIS_ARTIFACTS/a"');
    const path = artifactPath(bench.home, made.artifacts?.[0]?.digest ?? '');
    chmodSync(path, 0o600);
    for (const damage of [() => writeFileSync(path, 'ho\n'), () => rmSync(path)]) {
      damage();
      const result = await bench.sh('touch ran', { handoffs: [handoff(made)] });
      expect(result).toMatchObject({ end: 'unstarted', obstacle: 'ARTIFACT_MISMATCH' });
    }
    expect(existsSync(join(bench.project, 'ran'))).toBe(false);
  });

  test('has its output parsed and checked when there is a schema', async () => {
    const bench = new Bench({ confined });
    const schema = { type: 'object', required: ['n'] };
    expect(await bench.sh(`echo '{"n":1}'`, { schema })).toMatchObject({
      end: 'succeeded',
      output: { n: 1 },
    });
    expect(errorOf(await bench.sh('echo {}', { schema }))).toMatch(/^schema: .*does not match/);
    expect(errorOf(await bench.sh('echo words', { schema }))).toMatch(/^schema: .*not JSON/);
  });

  test('reports its cost in dollars', async () => {
    const bench = new Bench({ confined });
    const report = (json: string): string => `echo '${json}' > "$PRAXIS_USAGE"`;
    expect((await bench.sh(report('{"cost":"0.12"}'))).usage).toEqual({ cost: '120000', tokens: '0' });
    expect((await bench.sh(report('{"cost":"-1"}'))).usage).toBeUndefined();
    expect((await bench.sh('mkfifo "$PRAXIS_USAGE"')).usage).toBeUndefined();
  });

  test('shares a folder with the rest of its run', async () => {
    const bench = new Bench({ confined });
    await bench.sh('echo kept > "$PRAXIS_SHARED/note"');
    expect((await bench.sh('cat "$PRAXIS_SHARED/note"')).output).toBe('kept');
  });

  test('does not start when its workspace is gone', async () => {
    const bench = new Bench({ confined });
    rmSync(bench.project, { recursive: true });
    expect(await bench.sh('true')).toMatchObject({ end: 'unstarted', obstacle: 'WORKSPACE_MISSING' });
  });
});
