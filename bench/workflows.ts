// The workflows that Praxis is timed on.

import assert from 'node:assert/strict';
import type { Json, Praxis } from '../src/index.ts';
import { upTo } from './contender.ts';
import { medianOf, withPraxis } from './support.ts';

export const CALL = './steps.ts#next';
export const CWD = import.meta.dirname;

export function chainOf(length: number): object {
  const steps = upTo(length).map((at) => [
    `s${at}`,
    at === 0
      ? { call: CALL, with: 0 }
      : { needs: `s${at - 1}`, call: CALL, with: `\${{ steps.s${at - 1}.output }}` },
  ]);
  return { steps: Object.fromEntries(steps), output: `\${{ steps.s${length - 1}.output }}` };
}

export function fanOutOf(width: number): object {
  return {
    each: upTo(width),
    steps: { one: { call: CALL, with: '${{ item }}' } },
    output: '${{ steps.one.output }}',
  };
}

export function wideOf(width: number): object {
  const output = '${{ size(steps.all.output.filter(member, member.output == member.item + 1)) }}';
  return { steps: { all: fanOutOf(width) }, output };
}

export async function outputOf(praxis: Praxis, workflow: object): Promise<Json> {
  const { disposition, output, holds, run } = await (await praxis.run(workflow, { cwd: CWD })).wait();
  assert.equal(disposition, 'COMPLETED', JSON.stringify([holds, run.error]));
  return output;
}

/** In steps a millisecond, on an empty home. */
export function rateOf(workflow: object, steps: number, output: Json): Promise<number> {
  return withPraxis(
    async (praxis) =>
      steps / (await medianOf(async () => assert.deepEqual(await outputOf(praxis, workflow), output), 3, 1)),
  );
}

export const wideRate = (width: number): Promise<number> => rateOf(wideOf(width), width, width);
