// A step's output: inline when small, and a stored file when not.

import { readFile } from 'node:fs/promises';
import {
  MAX_INLINE_OUTPUT_BYTES,
  type AttemptResult,
  type Evidence,
  type Json,
} from '../../protocol/executor.ts';
import { artifactPath, type HomeLayout } from '../../protocol/home.ts';
import { failed, messageOf } from '../failure.ts';
import { IncomingFile } from './content-store.ts';
import { Redactor, redactJson } from './redactor.ts';

/** Validation needs the whole value in memory. */
const MAX_VALIDATED_BYTES = 64 * 1024 * 1024;
const NEWLINE = Buffer.from('\n');

export type Output = Pick<Evidence, 'output' | 'stored'>;

export class OutputCollector {
  readonly #home: HomeLayout;
  readonly #redactor: Redactor;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #file: IncomingFile | undefined;
  #newlineHeld = false;

  constructor(home: HomeLayout, secrets: string[]) {
    this.#home = home;
    this.#redactor = new Redactor(secrets);
  }

  write(chunk: Buffer): void {
    this.#accept(this.#redactor.push(chunk));
  }

  /** `printed` is text less its last newline. */
  async end(format: 'printed' | 'text' | 'json'): Promise<Output> {
    this.#accept(this.#redactor.end());
    if (this.#newlineHeld && format !== 'printed') this.#keep(NEWLINE);
    if (this.#file)
      return { stored: { ...(await this.#file.commit()), format: format === 'json' ? 'json' : 'text' } };
    const text = Buffer.concat(this.#chunks).toString();
    return { output: format === 'json' ? (JSON.parse(text) as Json) : text };
  }

  discard(): void {
    this.#file?.discard();
  }

  #accept(bytes: Buffer): void {
    if (bytes.length === 0) return;
    if (this.#newlineHeld) this.#keep(NEWLINE);
    this.#newlineHeld = bytes.at(-1) === NEWLINE[0];
    this.#keep(this.#newlineHeld ? bytes.subarray(0, -1) : bytes);
  }

  #keep(bytes: Buffer): void {
    this.#size += bytes.length;
    this.#chunks.push(bytes);
    if (this.#size <= MAX_INLINE_OUTPUT_BYTES) return;
    this.#file ??= new IncomingFile(this.#home);
    for (const chunk of this.#chunks.splice(0)) this.#file.write(chunk);
  }
}

export function outputOfValue(home: HomeLayout, value: Json, secrets: string[]): Promise<Output> {
  const clean = redactJson(value, secrets);
  const collector = new OutputCollector(home, []);
  collector.write(Buffer.from(typeof clean === 'string' ? clean : JSON.stringify(clean)));
  return collector.end(typeof clean === 'string' ? 'text' : 'json');
}

/** Holds a successful result to its schema. With `parseText`, an output that is text is first read as JSON. */
export async function applySchema(
  home: HomeLayout,
  result: AttemptResult,
  schema: Json | undefined,
  parseText: boolean,
): Promise<AttemptResult> {
  if (schema === undefined || result.end !== 'succeeded') return result;
  const { stored } = result;
  const refuse = (message: string): AttemptResult => ({ ...result, ...failed('schema', message) });
  if (stored && stored.size > MAX_VALIDATED_BYTES) {
    return refuse('The output is above 64 MiB, which is too large to check against `schema`.');
  }
  let value = stored ? await readFile(artifactPath(home, stored.digest), 'utf8') : (result.output ?? null);
  const parsed = typeof value === 'string' && (parseText || stored?.format === 'json');
  try {
    if (parsed) value = JSON.parse(value as string) as Json;
  } catch (error) {
    return refuse(`The output is not JSON: ${messageOf(error)}`);
  }
  const { schemaProblem } = await import('../../protocol/worker-schema.ts');
  const problem = schemaProblem(schema, value);
  if (problem) return refuse(`The output does not match \`schema\`: ${problem}`);
  if (!stored) return { ...result, output: value };
  return parsed ? { ...result, stored: { ...stored, format: 'json' } } : result;
}
