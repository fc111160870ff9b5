import { expect } from 'vitest';
import type { Status, StepView } from '../../src/protocol/views.ts';
import type { CliResult, Project } from '../support/cli.ts';

export const PASSPHRASE = 'correct horse battery';
export const ESC = '\u001b';

export const HELLO = 'steps: { hello: { run: echo hi } }';
export const GATED = `
steps:
  draft: { run: echo a draft }
  review: { needs: draft, approve: Ship it? }
  ship: { needs: review, run: echo shipped }
`;

export function parsed<Value = Status>({ stdout }: CliResult): Value {
  return JSON.parse(stdout) as Value;
}

export function errorCode(result: CliResult): string {
  return parsed<{ error: { code: string } }>(result).error.code;
}

/** Runs a workflow until it needs a human, and gives its id. */
export async function runUntilWaiting(here: Project, file: string): Promise<string> {
  const result = await here.praxis(['run', file, '--json']);
  expect(result).toMatchObject({ code: 3 });
  return parsed(result).workOrderId;
}

export function decide(here: Project, args: string[], passphrase = PASSPHRASE): Promise<CliResult> {
  return here.praxis([...args, '--passphrase-stdin'], { stdin: `${passphrase}\n` });
}

export function stepView(path: string, fields: Partial<StepView> = {}): StepView {
  return { path, kind: 'run', status: 'succeeded', attempts: 1, output: null, cost: '0', ...fields };
}

export function statusView(steps: StepView[], fields: Partial<Status> = {}): Status {
  const unused = { spent: '0', reserved: '0' };
  return {
    workOrderId: 'w1',
    name: 'backlog',
    startedBy: 'operator',
    state: 'OPEN',
    disposition: null,
    contract: { contractId: 'c1', revision: 1, digest: 'd' },
    run: { runId: 'w1.r1', state: 'WAITING', segmentId: 'w1.r1.s1', planDigest: 'd' },
    settled: true,
    gates: [],
    holds: [],
    usage: { cost: unused, tokens: unused, attempts: unused, active: unused, elapsed: unused },
    output: null,
    source: '/project',
    confined: true,
    credentials: [],
    createdAt: 0,
    steps,
    ...fields,
  };
}
