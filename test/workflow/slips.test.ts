// Ordinary mistakes that would otherwise run, and do something else than was meant.

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { givenInputs, jsonOrText, parseJson } from '../../src/cli/values.ts';
import { readConfig } from '../../src/host/config.ts';
import { evaluate } from '../../src/workflow/evaluate.ts';
import { resolveInputs } from '../../src/workflow/inputs.ts';
import { folderWith } from '../support/files.ts';
import { load, planOf, READER, refusalOf, RUN, stepOf } from './support.ts';

const loadStep = async (lines: string) =>
  stepOf(await load({ 'main.yaml': `steps:\n  a:\n${lines.replaceAll(/^/gm, '    ')}` }), 'a');

describe('in YAML', () => {
  test.each([
    ['agent: claude\nprompt: Fix issue #42 now', /4:13: YAML drops everything from `#42` on/],
    ['run: git commit -m "Fix #42"', /from `#42"` on/],
    ['run: ls\nenv:\n  CHANNEL: ops #alerts', /from `#alerts` on/],
    ['run:\n  cd build\n  rm -r cache', /joins these lines into one command/],
    ['run: npm ci\n  npm test', /joins these lines/],
    ['run: “npm test”', /curly quotes/],
    ['{ run: echo a, b }', /comma ends a value, so `b` is read as a key/],
    ['call: ./f.mjs\nwith: { text: hello, world }', /so `world` is read as a key/],
    ['run: ls\nlimits: { cost: $1,000 }', /write numbers without commas/],
    ['{ run:ls }', /Put a space after the colon of `run`/],
    ['run: [npm ci, npm test]', /not a list. Write several lines under `\|`/],
    ['run: ls\ndepends_on: b', /Did you mean `needs`/],
    ['run: ls\nworking-directory: web', /Use `cd`/],
    ['agent: gemini\nprompt: Hello', /declared under `agents`/],
  ])('%j is refused', async (lines, message) => {
    await expect(loadStep(lines)).rejects.toThrow(message);
  });

  test.each([
    ['run: npm test # a comment', 'npm test'],
    ['run: npm test\n#run: old', 'npm test'],
    [`run: 'git commit -m "Fix #42"'`, 'git commit -m "Fix #42"'],
    ['run: echo a#b “c”', 'echo a#b “c”'],
    ['run:\n  npm test', 'npm test'],
    ['run: >-\n  npm\n  test', 'npm test'],
    ['run: |-\n  npm ci\n  npm test', 'npm ci\nnpm test'],
  ])('%j is the command %j', async (lines, command) => {
    expect(await loadStep(lines)).toMatchObject({ command });
  });

  test('a long command that a program has folded is one command', async () => {
    const command = `tar ${'--exclude some/folder '.repeat(12)}.`;
    const text = stringify({ steps: { a: { run: command } } });
    expect(text.split('\n').length).toBeGreaterThan(5);
    expect(stepOf(await load({ 'main.yaml': text }), 'a')).toMatchObject({ command });
  });
});

describe('a comparison', () => {
  const withCondition = (condition: string) => ({
    inputs: { flag: { type: 'boolean' }, count: { type: 'integer' }, name: { type: 'string' }, any: {} },
    agents: { own: { command: ['agent'] } },
    steps: {
      text: RUN,
      parsed: { ...RUN, schema: { type: 'integer' } },
      model: READER,
      own: { ...READER, agent: 'own' },
      last: { ...RUN, needs: ['text', 'parsed', 'model', 'own'], if: condition },
    },
  });

  test.each([
    ['steps.text.output == true', "never equals `true`. Write `'true'`, or give the step a `schema`"],
    ['0 != steps.text.output', '`steps.text.output` is text, so it never equals `0`'],
    ['steps.model.output == false', 'is text'],
    ["steps.parsed.output == '3'", 'is a number, so it never equals `"3"`'],
    ["steps.text.exitCode in [0, '1']", 'is a number'],
    ["inputs.flag == 'true'", '`inputs.flag` is true or false'],
    ["inputs.count != '0'", 'is a number'],
    ['inputs.name == 1.5', 'is text'],
    ["steps.text.status in ['failed', 'success']", '`success` is not a status'],
  ])('that can never hold is refused: %s', (condition, message) => {
    expect(refusalOf(withCondition(condition))).toContain(message);
  });

  test.each([
    "steps.text.output == 'true' && steps.text.output != null",
    "steps.parsed.output == 3.0 || steps.parsed.output == ''",
    'int(steps.text.output) == 3',
    'steps.own.output == true',
    "inputs.any == 1 || inputs.any == 'a'",
    "inputs.flag == true && inputs.name in ['a', 'b']",
  ])('that can hold is kept: %s', (source) => {
    expect(stepOf(planOf(withCondition(source)), 'last').if).toMatchObject({ source });
  });

  test('with the pass before is checked too', () => {
    const steps = { poll: { ...RUN, if: 'previous.poll.output != 0' } };
    expect(refusalOf({ steps: { wait: { loop: { max: 3 }, steps } } })).toContain('never equals `0`');
  });

  test('that fails on a text output says how to get JSON', () => {
    const { if: condition } = stepOf(planOf(withCondition('steps.text.output > 2')), 'last');
    expect(() => evaluate(condition!, { steps: { text: { output: '3' } } })).toThrow(
      'unless it has a `schema`',
    );
  });
});

describe("another tool's way to mark a value", () => {
  const inputs = { issue: {} };

  test.each([
    { ...READER, prompt: 'Fix {{ inputs.issue }}' },
    { ...READER, prompt: '${{ inputs.issue }} and ${inputs.issue}' },
    { ...RUN, env: { A: '{{steps.first.output}}' } },
  ])('is refused where it names something (%#)', (step) => {
    expect(refusalOf({ inputs, steps: { first: RUN, step } })).toContain('would be passed on as it stands');
  });

  test('is refused in JSON, and at its line in a prompt file', () => {
    expect(refusalOf({ inputs, steps: { a: RUN }, output: ['{{ inputs.issue }}'] })).toContain(
      'as it stands',
    );
    const workflow = { inputs, steps: { a: { agent: 'claude', promptFile: 'p.md' } } };
    expect(refusalOf(workflow, { 'p.md': 'Fix\nthis {{ inputs.issue }}' })).toMatch(/^p.md:2:6: /);
  });

  test('is text where it names nothing, or is escaped', () => {
    const prompt = "Explain {{ inputs.parameters.x }} and ${{ '{' }}{ inputs.issue }}";
    expect(stepOf(planOf({ inputs, steps: { a: { ...READER, prompt } } }), 'a')).toMatchObject({
      prompt: ['Explain {{ inputs.parameters.x }} and ', { source: "'{'" }, '{ inputs.issue }}'],
    });
  });
});

test.each([
  { steps: { a: { ...RUN, network: false } } },
  { steps: { a: { network: ['example.com'], steps: { b: RUN } } } },
  { protect: 'tests', steps: { a: RUN } },
])('a bound that no sandbox would keep is refused (%#)', (workflow) => {
  expect(refusalOf(workflow)).toContain('Add `sandbox: true`');
  expect(planOf({ ...workflow, sandbox: true }).confined).toBe(true);
});

describe('an input', () => {
  const schemas = { n: { type: 'integer' }, on: { type: 'boolean' }, list: { type: 'array' } };
  const resolve = (...pairs: string[]) =>
    resolveInputs(schemas, givenInputs(schemas, pairs), { partial: true });

  test.each([
    ['n=1,000', '`1,000` is not a whole number, such as 1000'],
    ['n=12345678901234567890', 'over 15 digits'],
    ['list=[12345678901234567890]', 'over 15 digits'],
    ['on=yes', 'not `true` or `false`'],
    ['list=a,b', `write it as '["a", "b"]'`],
  ])('%s is refused with the right spelling', (pair, message) => {
    expect(resolve(pair)).toEqual({ problems: [expect.stringContaining(message)] });
  });

  test('keeps its digits, and is not dropped for a later one', () => {
    expect(resolve('list=[9007199254740991, 0.1, 1e21]')).toEqual({
      inputs: { list: [9007199254740991, 0.1, 1e21] },
    });
    expect(jsonOrText('12345678901234567890')).toBe('12345678901234567890');
    expect(() => parseJson('{"id":12345678901234567890}')).toThrow('15 digits');
    expect(() => resolve('list=[1]', 'list=[2]')).toThrow('`list` is given twice');
  });
});

describe('config.yaml', () => {
  const read = (content: string | Uint8Array) =>
    readConfig(join(folderWith({ 'config.yaml': content }), 'config.yaml'));

  test.each([
    ['concurency: { run: 2 }', /:1: Unknown key `concurency`. Did you mean `concurrency`\?/],
    ['concurrency:\n  agents:\n    1', /:2: concurrency: Unknown key `agents`. Did you mean `agent`\?/],
    ['concurrency:\n  run:', /:2: concurrency.run: It is empty. Expected a number/],
    ['prices:\n  m: { input: $3 }', /:2: prices.m.output: Expected dollars/],
    ['secrets:\n  my-token: { env: A }', /:2: secrets.my-token: Expected the name of a variable/],
    ['concurrency:\n\trun: 2', /:2: This line is indented with a tab/],
    ['concurrency:\u00A0{ run: 2 }', /:1: This line has a no-break space/],
    ['notify: ! grep -q quiet', /leading `!`/],
    [Buffer.from('notify: echo café', 'latin1'), /is not UTF-8/],
  ])('a slip is refused with its cause (%#)', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test.each(['\n', '\r\n', '\r'])('reads the same with the line ending %j', async (end) => {
    const config = await read(['\uFEFF# mine', 'concurrency:', '  run: 2', ''].join(end));
    expect(config.concurrency).toEqual({ agent: 4, run: 2, call: 256 });
  });
});
