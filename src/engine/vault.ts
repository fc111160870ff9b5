// The variables that starters have lent. They are never stored, so a restart loses them.

import type { Node, Source } from '../core/state.ts';
import { loginVariables } from '../workflow/vocabulary.ts';

const NONE: Record<string, string> = Object.freeze({});

export class Vault {
  readonly #environment: Record<string, string | undefined>;
  readonly #lent = new Map<string, Record<string, string>>();

  constructor(environment: Record<string, string | undefined>) {
    this.#environment = environment;
  }

  lend(rootId: string, source: Source, given: Record<string, string>): void {
    const named = Object.entries(given).filter(([name]) => source.plan.credentials.includes(name));
    if (named.length > 0) this.#lent.set(rootId, { ...this.#lent.get(rootId), ...Object.fromEntries(named) });
  }

  forget(rootId: string): void {
    this.#lent.delete(rootId);
  }

  /** The coordinator's own environment stands in only for variables that the starter did lend. */
  credentials(rootId: string, { origin }: Source): Record<string, string> {
    const lent = this.#lent.get(rootId) ?? NONE;
    if (origin.lent.length === 0) return lent;
    const own = origin.lent.flatMap((name) =>
      this.#environment[name] === undefined ? [] : [[name, this.#environment[name]]],
    );
    return { ...(Object.fromEntries(own) as Record<string, string>), ...lent };
  }

  /** Without a key or address that the run began with, the agent would silently fall back on another account. */
  missingLogin(rootId: string, { step, run }: Node): string | undefined {
    if (step.kind !== 'agent') return undefined;
    const present = this.credentials(rootId, run.source);
    const missing = loginVariables(step.program).filter(
      (name) => run.source.origin.lent.includes(name) && !(name in present),
    );
    if (missing.length === 0) return undefined;
    return `the run was started with ${missing.join(' and ')}, which a restart has lost; resume it from a shell that has it`;
  }
}
