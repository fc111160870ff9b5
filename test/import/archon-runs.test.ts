// Imported workflows, run by the real engine in the sandbox.

import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Status } from '../../src/index.ts';
import { CLAUDE } from '../support/agent-programs.ts';
import { praxis } from '../support/cli.ts';
import { codingWorld } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { gatesOf, git, holdsOf, statuses, stepOf, World } from '../support/world.ts';
import { importInto, type ArchonFiles } from './archon-support.ts';

const bash = (id: string, script: string, ...depends_on: string[]) => ({ id, bash: script, depends_on });
const having = (status: Status, wanted: string): string[] =>
  Object.entries(statuses(status)).flatMap(([path, state]) =>
    state === wanted && !/^(@|verdict)/.test(path) ? path : [],
  );

async function run(files: ArchonFiles, inputs = {}) {
  const world = await World.create({ git: true });
  return { world, ...(await world.run(importInto(world, files), { inputs })) };
}

test.beforeEach((context) => needs(context, 'bubblewrap'));

test('commands share artifacts, go on past a failing line, and get values of any size as data', async () => {
  const world = await World.create({ git: true });
  git(world.cwd, 'update-ref', 'refs/remotes/origin/trunk', 'HEAD');
  git(world.cwd, 'symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk');
  const file = importInto(world, {
    flow: [
      bash('far-back', `false; echo kept > "$ARTIFACTS_DIR/note"; printf '{"said":"%s"}' "$ARGUMENTS"`),
      bash('large', 'head -c 300000 /dev/zero | tr "\\0" x', 'far-back'),
      bash(
        'read',
        'LARGE_OUTPUT_FILE=mine; a=$far-back.output.said; b=$large.output; echo "$a ${#b} $(cat $ARTIFACTS_DIR/note) $BASE_BRANCH $(git status --short)"',
        'large',
      ),
    ],
  });
  const { status } = await world.run(file, { inputs: { ARGUMENTS: "$(touch ran); it's" } });
  expect(status.output).toBe("$(touch ran); it's 300000 kept trunk ");
});

test('conditions compare as text, and skips spread as the trigger rules say', async () => {
  const when = (id: string, condition: string) => ({ ...bash(id, 'true', 'json', 'word'), when: condition });
  const join = (rule: string, ...ids: string[]) => ({
    ...bash(`${rule}-${ids.length}`, 'true', ...ids),
    trigger_rule: rule,
  });
  const { status } = await run({
    flow: [
      bash('json', `echo '{"flag":true,"text":"true","n":"12 files"}'`),
      bash('word', 'echo yes'),
      when('flag', "$json.output.flag == 'true' && $json.text == true"),
      when('line', "$word.output == 'no' && $word.output == 'no' || $word.output == 'yes'"),
      when('more', '$json.output.n > 9.5'),
      when('less', "$json.output.n <= '9'"),
      when('nan', '$word.output < 5'),
      join('all_success', 'flag', 'less'),
      join('one_success', 'flag', 'less'),
      join('one_success', 'less'),
      join('all_done', 'less'),
    ],
  });
  expect(having(status, 'skipped')).toEqual(['less', 'nan', 'all_success-2', 'one_success-1']);
  expect(status.run.state).toBe('COMPLETED');
});

test('a failure that a join outlasts still fails the run, and any other is held', async () => {
  const ruled = (node: object, trigger_rule: string) => ({ ...node, trigger_rule });
  const { status } = await run({
    flow: [
      bash('good', 'true'),
      bash('bad', 'echo half; exit 1'),
      bash('behind', 'true', 'bad'),
      ruled(bash('one', 'true', 'good', 'bad'), 'one_success'),
      ruled(bash('none', 'true', 'good', 'bad'), 'none_failed_min_one_success'),
      ruled(bash('reader', 'echo $bad.output', 'bad'), 'all_done'),
      ruled(bash('cleanup', 'true', 'behind'), 'all_done'),
    ],
  });
  expect(having(status, 'succeeded')).toEqual(['good', 'one', 'cleanup']);
  expect(status.run.state).toBe('FAILED');
  const held = await run({ flow: [bash('bad', 'exit 1'), bash('behind', 'true', 'bad')] });
  expect(holdsOf(held.status)).toEqual(['STEP_FAILED bad']);
});

test('a cancel and a gate keep back the later layers, cleanup included', async () => {
  const around = (halt: object) => [
    bash('start', 'echo stop'),
    { id: 'halt', depends_on: ['start'], ...halt },
    bash('beside', 'true', 'start'),
    bash('release', 'true', 'beside'),
    { ...bash('last', 'true', 'release', 'halt'), trigger_rule: 'all_done', when: "$halt.output != 'x'" },
  ];
  const canceled = await run({ flow: around({ cancel: 'It said $start.output' }) });
  expect(stepOf(canceled.status, 'halt').status).toBe('failed');
  expect(having(canceled.status, 'succeeded').filter((id) => id !== 'beside')).toEqual(['start']);

  const { world, work, status } = await run({
    flow: around({ approval: { message: 'Go?', capture_response: true } }),
  });
  expect(having(status, 'pending')).toEqual(['release', 'last']);
  await world.decide({ type: 'reject', workOrderId: work.id, step: 'halt', reason: 'No.' });
  expect(having(await work.wait(), 'succeeded')).toEqual(['start', 'beside']);
});

test('gates give their comment or their decision', async () => {
  const { world, work } = await run({
    flow: [
      { id: 'said', approval: { message: 'Say.', capture_response: true } },
      {
        id: 'chose',
        depends_on: ['said'],
        approval: { message: 'Choose.', decisions: [{ id: 'approve' }, { id: 'later' }] },
      },
      bash('tell', 'echo $said.output $chose.output.decision [$chose.output.text]', 'chose'),
    ],
  });
  await world.decide({ type: 'approve', workOrderId: work.id, step: 'said', note: 'Use blue.' });
  await work.wait();
  await world.decide({ type: 'answer', workOrderId: work.id, step: 'chose', value: { decision: 'later' } });
  expect((await work.wait()).output).toBe('Use blue. later []');
});

test('an include is written out at each use, with its inputs, and is skipped as a whole', async () => {
  const { status } = await run({
    block: {
      inputs: { who: { required: true }, mark: { default: '!' } },
      returns: 'greet',
      nodes: [
        bash('greet', 'echo "hello $INPUTS.who$INPUTS_MARK"'),
        { ...bash('tidy', 'echo tidied', 'greet'), trigger_rule: 'all_done' },
      ],
    },
    flow: {
      inputs: { name: { default: 'Ada' } },
      nodes: [
        { id: 'greet', include: 'block', with: { who: '$INPUTS.name' } },
        { id: 'again', include: 'block', depends_on: ['greet'], with: { who: '($greet.output)', mark: 2 } },
        {
          id: 'never',
          include: 'block',
          depends_on: ['greet'],
          when: "$INPUTS.name == 'Bob'",
          with: { who: 'x' },
        },
        bash('tell', 'echo $again.output', 'again'),
      ],
    },
  });
  expect(status.output).toBe('hello (hello Ada!)2');
  expect(having(status, 'skipped')).toEqual(['never__greet', 'never__tidy']);
});

test("children share their parent's workspace, and a fan-out gathers their results and failures", async () => {
  const { status } = await run({
    child: {
      inputs: { item: {} },
      nodes: [bash('say', '[ "$ARGUMENTS" != bad ] && echo "$(cat mark) $ARGUMENTS $INPUTS_ITEM"')],
    },
    flow: [
      bash('list', `echo shared > mark; echo '["a", "bad", {"n":1}]'`),
      { id: 'one', workflow: 'child', depends_on: ['list'], input: 'x', with: { item: [1] } },
      { id: 'apart', workflow: 'child', depends_on: ['list'], isolation: 'worktree', input: 'y' },
      { id: 'many', workflow: 'child', depends_on: ['list'], fan_out: { items: '$list.output', as: 'item' } },
    ],
  });
  expect([stepOf(status, 'one').output, stepOf(status, 'apart').output]).toEqual(['shared x [1]', ' y ']);
  expect(stepOf(status, 'many').output).toEqual([
    'shared a a',
    { archon_failed: true, status: 'failed', error: expect.stringContaining('code 1') },
    'shared {"n":1} {"n":1}',
  ]);
  expect(status.run.state).toBe('COMPLETED');
});

test('a group repeats until its command agrees, and waits are durable', async () => {
  const nodes = [
    bash('count', 'n=$LOOP_PREV.count.output.n; echo "{\\"n\\": $((n + 1))}"'),
    { id: 'rest', depends_on: ['count'], wait: { duration_ms: 1 } },
  ];
  const world = await World.create({ git: true });
  const file = importInto(world, {
    flow: [
      { id: 'group', loop_group: { max_iterations: 5, until_bash: 'test $count.output.n = 3', nodes } },
      { id: 'late', depends_on: ['group'], wait: { event: 'never', deadline_ms: 1 } },
      { id: 'news', depends_on: ['late'], wait: { event: 'ci.done', deadline_ms: 600_000 } },
      bash('tell', 'echo $late.output.status $news.output.status $news.output.payload', 'news'),
    ],
  });
  const work = await world.start(file);
  await world.praxis.command({ type: 'signal', workOrderId: work.id, name: 'ci.done', data: 'green' });
  const status = await work.wait();
  expect(having(status, 'succeeded').filter((path) => path.endsWith('count'))).toHaveLength(3);
  expect(status.output).toBe('expired satisfied green');
});

test('a server that one node starts answers a later one, and is gone after the node that stops it', async () => {
  const inShared = (code: string): string => `cd "$ARTIFACTS_DIR"; ${process.execPath} -e '${code}'`;
  const ask = inShared('net.connect("socket").on("error", () => console.log("gone")).pipe(process.stdout)');
  const serve = inShared('net.createServer((peer) => peer.end("pong")).listen("socket")');
  const { status } = await run({
    flow: [
      bash('start', `${serve} &\necho $! > pid; until [ "$(${ask})" = pong ]; do sleep 0.05; done`),
      bash('use', ask, 'start'),
      { ...bash('stop', 'kill -0 "$(cat "$ARTIFACTS_DIR/pid")" || true', 'use'), trigger_rule: 'all_done' },
      bash('later', ask, 'stop'),
    ],
  });
  expect([stepOf(status, 'use').output, stepOf(status, 'later').output]).toEqual(['pong', 'gone']);
});

test('scripts run under their runtimes, with bound inputs and the files that they import', async (context) => {
  needs(context, 'python');
  const world = await World.create({ git: true, separate: true });
  const programs = {
    bun: `shift; [ "$1" = run ] && shift; exec ${process.execPath} "$@"`,
    uv: 'shift; [ "$1" = --with ] && shift 2; [ "$1" = python ] && shift; exec python3 "$@"',
  };
  mkdirSync(join(world.root, 'bin'));
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(world.root, 'bin', name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(world.root, 'bin', name), 0o755);
  }
  const skipped = { from: '$never.output.x', if_skipped: false };
  const file = importInto(world, {
    'scripts/shout.py':
      'import os\nfrom loud import loud\nprint(loud(os.environ["INPUTS_WORD"]), os.environ["INPUTS_OTHER"])',
    'scripts/loud.py': 'loud = str.upper',
    flow: [
      bash('seed', `echo '{"word":"hi"}'`),
      { ...bash('never', 'true', 'seed'), when: "$seed.word == 'no'" },
      {
        id: 'js',
        depends_on: ['seed'],
        runtime: 'bun',
        script: 'const seed = $seed.output; console.log(seed.word + "!")',
      },
      {
        id: 'py',
        depends_on: ['js', 'never'],
        trigger_rule: 'all_done',
        runtime: 'uv',
        deps: ['x>=1'],
        script: 'shout',
        with: { word: '$js.output', other: skipped },
      },
      { id: 'inline', depends_on: ['py'], runtime: 'uv', script: 'print("<$py.output$never.output>")' },
    ],
  });
  const env = { PATH: `${join(world.root, 'bin')}:${process.env.PATH}` };
  const { stdout } = await praxis(['run', file, '--json'], { home: world.home, cwd: world.cwd, env });
  expect(JSON.parse(stdout).output).toBe('<HI! false>');
});

test('Claude Code keeps an inherited conversation, lacks what a hook denies, and can write artifacts', async (context) => {
  const { world, model, cli } = await codingWorld(context, ({ userText, index }) => {
    if (index % 2 === 1) return { text: 'Noted.' };
    const content = index === 0 ? 'the plan' : 'a denied write';
    return { tool: 'Write', input: { file_path: /\/\S+\/plan\.md/.exec(userText)![0], content } };
  });
  const response = { hookSpecificOutput: { permissionDecision: 'deny' } };
  const hooks = {
    PreToolUse: [{ matcher: 'Write|Edit', response }],
    PostToolUse: [{ matcher: 'Bash', response: { systemMessage: 'Look twice.' } }],
  };
  const file = importInto(world, {
    flow: [
      { id: 'plan', prompt: 'Write $ARTIFACTS_DIR/plan.md', allowed_tools: ['Write'] },
      { id: 'publish', depends_on: ['plan'], prompt: 'Publish it.', hooks },
      bash('read', 'cat $ARTIFACTS_DIR/plan.md', 'publish'),
    ],
  });
  const status = JSON.parse((await cli(['run', file, '--json'])).stdout);
  expect(stepOf(status, 'read').output).toBe('the plan');
  const { toolResults, userText } = model.requests.at(-1)!;
  expect(userText).toMatch(/plan\.md.*Publish it.*After you use Bash: Look twice/s);
  expect(toolResults.at(-1)).toMatch(/No such tool|not enabled|denied/i);
});

test('a loop ends on its signal, an interactive one asks first, and the next node has its conversation', async (context) => {
  const said = [
    'It is not DONE yet, sadly',
    'Finished. <promise>DONE</promise>',
    'A draft.\nREADY',
    'Bluer. <ok>READY</ok>',
    'Summed.',
  ];
  const { world, model, cli } = await codingWorld(context, ({ index }) => ({ text: said[index]! }));
  const loop = (id: string, control: object, ...depends_on: string[]) => ({
    id,
    depends_on,
    allowed_tools: [],
    loop: { max_iterations: 3, ...control },
  });
  const file = importInto(world, {
    flow: [
      loop('plain', { prompt: 'Go on from [$LOOP_PREV_OUTPUT]', until: 'DONE', fresh_context: true }),
      loop(
        'talk',
        { prompt: 'Heard [$LOOP_USER_INPUT]', until: 'READY', interactive: true, gate_message: 'Well?' },
        'plain',
      ),
      { id: 'sum', depends_on: ['talk'], allowed_tools: [], prompt: 'Sum it up.' },
      bash('tell', 'echo $plain.output $talk.output', 'sum'),
    ],
  });
  const status: Status = JSON.parse((await cli(['run', file, '--json'])).stdout);
  expect(gatesOf(status)).toEqual(['talk[0].answer']);
  await world.decide({
    type: 'answer',
    workOrderId: status.workOrderId,
    step: 'talk[0].answer',
    value: 'More blue',
  });
  expect((await world.praxis.work(status.workOrderId).wait()).output).toBe('Finished. Bluer.');
  expect(model.requests[1]!.userText).toContain('[It is not DONE yet, sadly]');
  expect(model.requests[1]!.userText).not.toContain('from []');
  expect(model.requests[3]!.userText).toMatch(/Heard \[\].*Heard \[More blue\]/s);
  expect(model.requests[4]!.userText).toMatch(/Heard \[\].*Heard \[More blue\].*Sum it up/s);
});

test('a rejection has the work redone, as often as `on_reject` allows', async (context) => {
  const { world, model, cli } = await codingWorld(context, () => ({ text: 'Mended.' }));
  const on_reject = { prompt: 'Mend: $REJECTION_REASON', max_attempts: 2 };
  const file = importInto(world, {
    flow: [{ id: 'review', approval: { message: 'Good?', on_reject } }, bash('ship', 'true', 'review')],
  });
  const { workOrderId }: Status = JSON.parse((await cli(['run', file, '--json'])).stdout);
  const reject = async (reason: string, repeat?: string[]): Promise<Status> => {
    await world.decide({ type: 'reject', workOrderId, step: 'review.gate', reason, repeat });
    return world.praxis.work(workOrderId).wait();
  };
  expect(gatesOf(await reject('Too long'))).toEqual(['review.gate']);
  const status = await reject('Still long', ['review.rework']);
  expect(model.requests.map(({ userText }) => userText)).toEqual([expect.stringContaining('Mend: Too long')]);
  expect([status.run.state, stepOf(status, 'ship').attempts]).toEqual(['FAILED', 0]);
});

test('a field ends a loop, `$STATE_DIR` outlives a run, and missing evidence keeps a run from completing', async (context) => {
  const { world, cli } = await codingWorld(context, ({ index }) =>
    CLAUDE.answer(index === 0 ? {} : { done: true }),
  );
  const output_format = { type: 'object', properties: { done: { type: 'boolean' } } };
  const loop = { prompt: 'Go.', until_field: 'done', max_iterations: 3 };
  const nodes = [
    { id: 'work', allowed_tools: [], output_format, loop },
    bash('note', 'echo $work.output.done > "$STATE_DIR/seen"', 'work'),
  ];
  const file = importInto(world, { flow: { evidence_policy: { required: true }, nodes } });
  const status: Status = JSON.parse((await cli(['run', file, '--json'])).stdout);
  expect(having(status, 'succeeded').filter((path) => path.endsWith('.work_2'))).toHaveLength(2);
  expect(holdsOf(status)).toEqual(['STEP_FAILED evidence']);
  expect(readFileSync(`${stepOf(status, 'STATE_DIR').output as string}/seen`, 'utf8')).toBe('true\n');
});

test('an interactive group, and a wait for attention, pass on what a person answers', async () => {
  const nodes = [bash('echo', 'echo "[$LOOP_USER_INPUT]"')];
  const loop_group = {
    max_iterations: 3,
    until: '[enough]',
    interactive: true,
    signal_completes: true,
    nodes,
  };
  const { world, work } = await run({
    flow: [
      { id: 'group', loop_group },
      { id: 'ask', depends_on: ['group'], wait: { attention: 'It said $group.output. And you?' } },
      bash('tell', 'echo $group.output $ask.output.text', 'ask'),
    ],
  });
  for (const [step, value] of [
    ['group[0].answer', 'enough'],
    ['ask.question', 'fine'],
  ] as const) {
    await world.decide({ type: 'answer', workOrderId: work.id, step, value });
    await work.wait();
  }
  expect((await work.wait()).output).toBe('[enough] fine');
});
