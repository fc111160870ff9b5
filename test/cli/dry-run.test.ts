import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { DryRun } from '../../src/protocol/chores.ts';
import { homelessProject } from '../support/cli.ts';
import { ESC, parsed } from './fixtures.ts';

const WORKFLOW = `
limits: { cost: $5 }
steps:
  plan: { agent: claude, access: read, prompt: Plan it, schema: { type: object, required: [risk], properties: { risk: { enum: [low, high] } } } }
  fix:
    needs: plan
    loop: { max: 2, until: steps.test.exitCode == 0 }
    steps:
      test: { run: touch canary, onFailure: continue }
  review: { needs: fix, if: steps.plan.output.risk == 'high', approve: Risky. Go on?, onFailure: fail }
  publish: { needs: [fix, review], join: any, run: git push, secrets: [git] }
`;

function walk(standIns: string, ...flags: string[]) {
  const here = homelessProject({ 'w.yaml': WORKFLOW, 'ends.yaml': standIns });
  return { here, result: here.praxis(['run', 'w.yaml', '--dry-run', '--stand-ins', 'ends.yaml', ...flags]) };
}

test('a dry run shows the path, effects, permissions and worst case, and changes nothing', async () => {
  const { here, result } = walk('');
  const { code, stdout } = await result;
  expect(stdout).toMatch(
    /plan +agent +none +read the workspace\n +Plan it\n +gives \{"risk":"low"\} \(from the schema\)/,
  );
  expect(stdout).toMatch(/review +approve +skipped[^]*publish +run +external .*borrow git\n +git push/);
  expect(stdout).toMatch(/would complete[^]*Worst case +\$5\.00/);
  expect(code).toBe(0);
  expect(existsSync(here.home)).toBe(false);
  expect(readdirSync(here.cwd).toSorted()).toEqual(['ends.yaml', 'w.yaml']);
});

test('stand-ins, as YAML or JSON, steer it, and its exit code is that of the run', async () => {
  const rejected = await walk(
    'plan: { output: { risk: high } }\nfix.test: [{ exitCode: 1 }, { exitCode: 0 }]\nreview: { reject: Too risky }',
    '--json',
  ).result;
  expect(rejected.code).toBe(1);
  const failed = parsed<DryRun>(rejected).steps.filter(({ status }) => status === 'failed');
  expect(failed.map(({ path }) => path)).toEqual(['fix[0].test', 'review']);

  const stuck = await walk('{ "fix.test": { "exitCode": 1, "output": "\\u001b[2Jred" } }').result;
  expect(stuck).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/gives red[^]*stop for a human[^]*LOOP_EXHAUSTED/),
  });
  expect(stuck.stdout).not.toContain(ESC);
});

test.for<[string, RegExp]>([
  ['plan: {}\ntest: { exitCode: 1 }', /^ends\.yaml:2:1: There is no step `test`\. Did you mean `fix\.test`/],
  ['fix: { exitCode: 1 }', /^ends\.yaml:1:1: .*Use `fix\.test`/],
  ['fix.test:\n  - exitCode: 1\n  - exitcode: 0', /^ends\.yaml:3:5: .*Did you mean `exitCode`/],
  ['fix[1].test: { exitCode: red }', /^ends\.yaml:1:16: .*whole number/],
  ['plan: { output: { risk: none } }', /^ends\.yaml:1:9: .*schema/],
  ['review: { output: yes }', /^ends\.yaml:1:11: .*Use `reject`/],
  ['publish: done', /^ends\.yaml:1:1: Expected a map/],
  ['publish: []', /^ends\.yaml:1:1: This list is empty/],
  ['- plan', /^ends\.yaml:1:1: Expected a map from steps/],
  ['plan:\n\toutput: x', /^ends\.yaml:2:1: .*tab/],
])('the stand-ins %j are refused with file, line and remedy', async ([text, message]) => {
  expect(await walk(text).result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});
