import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Metered } from '../protocol/executor.ts';
import { scratchFiles } from './run-folder.ts';
import { readStepFile } from './store/step-files.ts';

const MAX_USAGE_BYTES = 4096;

/** Reads `{ cost, tokens? }`, with the cost in dollars. Undefined when it is anything else. */
export async function parseUsage(value: unknown): Promise<Metered | undefined> {
  const { parseMoney } = await import('../protocol/worker-money.ts');
  const { cost, tokens = 0 } = (value ?? {}) as Record<string, unknown>;
  const micros = typeof cost === 'string' || typeof cost === 'number' ? parseMoney(String(cost)) : undefined;
  if (micros === undefined || !Number.isSafeInteger(tokens) || Number(tokens) < 0) return undefined;
  return { cost: String(micros), tokens: String(tokens) };
}

/** What a process wrote to `$PRAXIS_USAGE`. An unreadable figure is no figure. */
export async function readUsage(scratch: string, warn: (text: string) => void): Promise<Metered | undefined> {
  const path = scratchFiles(scratch).usage;
  const size = lstatSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  const content = size > MAX_USAGE_BYTES ? undefined : json(readStepFile(scratch, basename(path)));
  const usage = await parseUsage(await content?.catch(() => undefined));
  if (!usage) warn('praxis: $PRAXIS_USAGE is ignored, as it does not hold JSON such as {"cost":"0.12"}.');
  return usage;
}
