// The oracles bite: each deliberate fault is caught by the one that is meant to, with all the others switched off.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { FAULTS, patched } from './faults/catalogue.ts';
import { ORACLES } from './oracles/index.ts';
import type { Objection } from './oracles/witness.ts';
import { simulate } from './simulation.ts';

const MOST_SEEDS = 1000;
const HUNT = join(import.meta.dirname, 'faults/hunt.ts');

/** Every process loads the same sources but one, which is most of what it costs. */
const compileCache = mkdtempSync(join(tmpdir(), 'praxis-faults-'));
afterAll(() => rmSync(compileCache, { recursive: true }));

async function hunt(name: string): Promise<(Objection & { seed: number }) | undefined> {
  const env = { NODE_COMPILE_CACHE: compileCache };
  const { stdout } = await promisify(execFile)(process.execPath, [HUNT, name, String(MOST_SEEDS)], { env });
  return stdout ? (JSON.parse(stdout) as Objection & { seed: number }) : undefined;
}

test.each(Object.entries(FAULTS))('it is caught when %s', async (name, { oracle }) => {
  const caught = await hunt(name);
  expect(caught).toMatchObject({ oracle });
  // It is the fault that was caught, and nothing that this seed finds anyway.
  expect((await simulate(caught!.seed, { oracle })).objections).toEqual([]);
});

test('every oracle has a fault to prove it', () => {
  expect(new Set(Object.values(FAULTS).map(({ oracle }) => oracle))).toEqual(new Set(Object.keys(ORACLES)));
});

test('a fault whose anchor is gone, or is there twice, says so', () => {
  const fault = { oracle: 'gates', file: 'rule.ts', anchor: 'if (shut)', replacement: 'if (false)' } as const;
  expect(() => patched('if (closed) return;', fault)).toThrow('0 times');
  expect(() => patched('if (shut) if (shut) return;', fault)).toThrow('2 times');
});
