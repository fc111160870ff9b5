import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Metered } from '../protocol/executor.ts';
import { parseMoney } from '../protocol/worker-money.ts';
import { scratchFiles } from '../protocol/run-folder.ts';
import { readStepFile } from './store/step-files.ts';

const MAX_USAGE_BYTES = 4096;
const MAX_DOLLARS = 1e9;

/** A part of a micro-dollar counts as a whole one, but the noise of floating point does not. */
export function microDollars(dollars: number): bigint {
  return BigInt(Math.ceil(Math.round(dollars * 1e9) / 1000));
}

function parseCost(cost: unknown): bigint | undefined {
  if (typeof cost !== 'number' && (typeof cost !== 'string' || cost.trim() === '')) return undefined;
  const dollars = Number(cost);
  // A program that works out its cost in floating point prints more decimals than money has.
  return parseMoney(cost) ?? (dollars >= 0 && dollars < MAX_DOLLARS ? microDollars(dollars) : undefined);
}

/** Reads `{ cost, tokens? }`, with the cost in dollars. Undefined when it is anything else. */
export function parseUsage(value: unknown): Metered | undefined {
  const { cost, tokens = 0 } = (value ?? {}) as Record<string, unknown>;
  const micros = parseCost(cost);
  if (micros === undefined || !Number.isSafeInteger(tokens) || Number(tokens) < 0) return undefined;
  return { cost: String(micros), tokens: String(tokens) };
}

/** What a process wrote to `$PRAXIS_USAGE`. An unreadable figure is no figure. */
export async function readUsage(scratch: string, warn: (text: string) => void): Promise<Metered | undefined> {
  const path = scratchFiles(scratch).usage;
  const size = lstatSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  const content = size > MAX_USAGE_BYTES ? undefined : json(readStepFile(scratch, basename(path)));
  const usage = parseUsage(await content?.catch(() => undefined));
  if (!usage) warn('praxis: $PRAXIS_USAGE is ignored, as it does not hold JSON such as {"cost":"0.12"}.');
  return usage;
}
