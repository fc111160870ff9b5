// Workflows of other shapes than Chain, Many and Wide, so that tuning for those cannot hide a slow one.

import assert from 'node:assert/strict';
import type { Json } from '../src/index.ts';
import { upTo } from './contender.ts';
import { inLanes, medianOf, withPraxis, type Figure } from './support.ts';
import { CALL, outputOf } from './workflows.ts';

const RUNS = 300;
const LENGTH = 12;

interface Shape {
  /** `run` counts the runs. */
  write(run: number): object;
  output(run: number): Json;
}

const read = (step: string): string => `\${{ steps.${step}.output }}`;

/** Each step is given the name of the one before. */
function line(first: object, next: (before: string) => object): object {
  const steps = upTo(LENGTH).map((at) => [
    `s${at}`,
    at ? { needs: `s${at - 1}`, ...next(`s${at - 1}`) } : first,
  ]);
  return { steps: Object.fromEntries(steps), output: read(`s${LENGTH - 1}`) };
}

const counting = (before: string): object => ({ call: CALL, with: read(before) });

function diamonds(): object {
  const steps = upTo(LENGTH / 3).flatMap((at) => {
    const side = at ? { needs: `join${at - 1}`, ...counting(`join${at - 1}`) } : { call: CALL, with: 0 };
    const sum = `\${{ steps.left${at}.output + steps.right${at}.output }}`;
    const join = { needs: [`left${at}`, `right${at}`], call: CALL, with: sum };
    return Object.entries({ [`left${at}`]: side, [`right${at}`]: side, [`join${at}`]: join });
  });
  return { steps: Object.fromEntries(steps), output: read(`join${LENGTH / 3 - 1}`) };
}

const TEXT = 'ten bytes '.repeat(1024);
const ECHO = './steps.ts#echo';

const SHAPES: Record<string, Shape> = {
  'a plain chain': { write: () => line({ call: CALL, with: 0 }, counting), output: () => LENGTH },
  diamonds: { write: diamonds, output: () => 45 },
  conditions: {
    write: () =>
      line({ call: CALL, with: 0 }, (before) => ({
        ...counting(before),
        if: `steps.${before}.status == "succeeded" && steps.${before}.output < 100`,
      })),
    output: () => LENGTH,
  },
  'outputs of 10 KiB': {
    write: () => line({ call: ECHO, with: TEXT }, (before) => ({ call: ECHO, with: read(before) })),
    output: () => TEXT,
  },
  'outputs with a schema': {
    write: () =>
      line({ call: CALL, with: 0 }, (before) => ({ ...counting(before), schema: { type: 'integer' } })),
    output: () => LENGTH,
  },
  'another definition for each run': {
    write: (run) => line({ call: CALL, with: run }, counting),
    output: (run) => run + LENGTH,
  },
};

export async function* shapes(): AsyncGenerator<Figure> {
  for (const [name, shape] of Object.entries(SHAPES)) {
    let runs = 0;
    const ms = await withPraxis((praxis) => {
      const one = async (run: number): Promise<void> =>
        assert.deepEqual(await outputOf(praxis, shape.write(run)), shape.output(run));
      return medianOf(() => inLanes(RUNS, 100, () => one(runs++)), 3, 2);
    });
    yield { name: `A step of many runs with ${name}`, measured: `${(ms / RUNS / LENGTH).toFixed(3)} ms` };
  }
}
