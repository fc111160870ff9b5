import { sample } from 'openapi-sampler';
import type { Node } from '../../core/state.ts';
import type { StandIn, WalkedStep } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { schemaProblem } from '../../workflow/json-schema.ts';
import { withoutIndices } from '../../workflow/step-path.ts';
import type { Json } from '../../workflow/vocabulary.ts';

export type Chosen = StandIn & { output: Json; source: WalkedStep['standIn'] };

/** What steps give in a dry run: what the file says, else a sample of their schema, else a placeholder. */
export class StandIns {
  readonly #given: Map<string, StandIn | StandIn[]>;
  readonly #uses = new Map<string, number>();

  constructor(given: Record<string, StandIn | StandIn[]>) {
    this.#given = new Map(Object.entries(given));
  }

  /** Past the end of a list, its last entry stays, but a rejection is given only once for each mention. */
  next({ path, step }: Node): Chosen {
    const name = this.#given.has(path) ? path : withoutIndices(path);
    const entries = [this.#given.get(name) ?? []].flat();
    const used = this.#uses.get(name) ?? 0;
    this.#uses.set(name, used + 1);
    const entry =
      entries[used] ?? (entries.length > 0 ? { ...entries.at(-1), reject: undefined } : undefined);
    const schema = 'schema' in step ? step.schema : undefined;
    if (entry?.output !== undefined) {
      const problem = schema !== undefined && !entry.exitCode && schemaProblem(schema, entry.output);
      if (problem)
        throw new PraxisError(
          'INVALID_INPUT',
          `The stand-in for ${name} does not fit that step's schema: ${problem}`,
        );
      return { ...entry, output: entry.output, source: 'file' };
    }
    const output =
      typeof schema === 'object' && schema
        ? (sample(schema as object, { quiet: true }, schema) as Json)
        : `<output of ${path}>`;
    return { ...entry, output, source: entry ? 'file' : schema === undefined ? 'placeholder' : 'schema' };
  }
}
