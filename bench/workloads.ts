import assert from 'node:assert/strict';
import type { Praxis, Status } from '../src/index.ts';

export interface Workload {
  name: string;
  steps: number;
  /** Runs it once, and checks every result. */
  run(praxis: Praxis): Promise<void>;
}

const CALL = './steps.ts#next';

/** Each step adds one to the output of the step before, so the last output proves that all ran, in order. */
function chainOf(length: number): object {
  const steps = Array.from({ length }, (_, at) => [
    `s${at}`,
    at === 0
      ? { call: CALL, with: 0 }
      : { needs: `s${at - 1}`, call: CALL, with: `\${{ steps.s${at - 1}.output }}` },
  ]);
  return { steps: Object.fromEntries(steps), output: `\${{ steps.s${length - 1}.output }}` };
}

async function finish(praxis: Praxis, workflow: object, output: Status['output']): Promise<void> {
  const status = await (await praxis.run(workflow, { cwd: import.meta.dirname })).wait();
  assert.deepEqual([status.disposition, status.output], ['COMPLETED', output]);
}

export function chain(length: number): Workload {
  const workflow = chainOf(length);
  return { name: 'Chain', steps: length, run: (praxis) => finish(praxis, workflow, length) };
}

export function many(count: number, length: number, inFlight: number): Workload {
  const workflow = chainOf(length);
  async function run(praxis: Praxis): Promise<void> {
    let left = count;
    const lane = async (): Promise<void> => {
      while (left-- > 0) await finish(praxis, workflow, length);
    };
    await Promise.all(Array.from({ length: inFlight }, lane));
  }
  return { name: 'Many', steps: count * length, run };
}

export function wide(width: number): Workload {
  const items = Array.from({ length: width }, (_, at) => at);
  const all = {
    each: items,
    steps: { one: { call: CALL, with: '${{ item }}' } },
    output: '${{ steps.one.output }}',
  };
  const output = '${{ size(steps.all.output.filter(member, member.output == member.item + 1)) }}';
  return { name: 'Wide', steps: width, run: (praxis) => finish(praxis, { steps: { all }, output }, width) };
}

export function shellChain(length: number): Workload {
  const loop = { loop: { max: length }, steps: { nothing: { run: 'true' } } };
  const workflow = { steps: { loop }, output: '${{ steps.loop.output.nothing.exitCode }}' };
  return { name: 'Shell', steps: length, run: (praxis) => finish(praxis, workflow, 0) };
}
