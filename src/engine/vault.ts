// The secrets that steps borrow. They are never stored, so a restart loses what starters have lent.

import type { Node, Source } from '../core/state.ts';
import { variablesIn } from '../protocol/environment.ts';
import type { Finding, ProbeRequest } from '../protocol/probe.ts';
import { LENT_VARIABLES } from '../workflow/agent-programs.ts';
import type { TaskStep } from '../workflow/plan.ts';
import type { Ports } from './ports.ts';

type Variables = Record<string, string>;

export type Loan = { credentials: Variables } | { missing: string };

const NO_LOAN: Loan = { credentials: Object.freeze({}) };

function variablesOf(lender: string): readonly string[] | undefined {
  return Object.hasOwn(LENT_VARIABLES, lender)
    ? LENT_VARIABLES[lender as keyof typeof LENT_VARIABLES]
    : undefined;
}

function loginOf(step: TaskStep): readonly string[] {
  if (step.kind !== 'agent') return [];
  return variablesOf(step.program.type) ?? [];
}

export class Vault {
  readonly #environment: Ports['environment'];
  readonly #sources: NonNullable<Ports['secrets']>;
  readonly #lent = new Map<string, Variables>();

  constructor({ environment, secrets }: Ports) {
    this.#environment = environment;
    this.#sources = secrets ?? new Map();
  }

  lend(rootId: string, names: string[], given: Variables): void {
    const named = Object.entries(given).filter(([name]) => names.includes(name));
    if (named.length > 0) this.#lent.set(rootId, { ...this.#lent.get(rootId), ...Object.fromEntries(named) });
  }

  forget(rootId: string): void {
    this.#lent.delete(rootId);
  }

  /** A promise only when a source in the config has to be asked. */
  borrow(rootId: string, { step: anyStep, run: { source } }: Node): Loan | Promise<Loan> {
    if (source.plan.credentials.length === 0) return NO_LOAN;
    const step = anyStep as TaskStep;
    const login = loginOf(step);
    const own = this.fromStarter(rootId, source);
    const wanted = [...login, ...step.permissions.secrets.flatMap((name) => variablesOf(name) ?? name)];
    const sourced = wanted.filter((name) => this.#sources.has(name));
    // Without a key or address that the run began with, the agent would silently fall back on another account.
    const lost = login.filter(
      (name) => source.origin.lent.includes(name) && !(name in own) && !sourced.includes(name),
    );
    if (lost.length > 0) {
      return {
        missing: `the run was started with ${lost.join(' and ')}, which a restart has lost; resume it from a shell that has it`,
      };
    }
    if (sourced.length === 0) return { credentials: own };
    return this.#fetch(sourced).then(({ values, findings }) => {
      const failed = Object.values(findings).find(({ ok }) => !ok);
      return failed ? { missing: failed.detail } : { credentials: { ...own, ...values } };
    });
  }

  /** A thorough probe tries every source; any other, those that the agents' logins come from. */
  trySources({
    thorough,
    agents,
  }: ProbeRequest): Promise<{ values: Variables; findings: Record<string, Finding> }> {
    const logins = agents.flatMap(({ type }) => variablesOf(type) ?? []);
    return this.#fetch([...this.#sources.keys()].filter((name) => thorough || logins.includes(name)));
  }

  /** The coordinator's own environment stands in only for variables that the starter did lend. */
  fromStarter(rootId: string, { origin }: Source): Variables {
    return { ...variablesIn(this.#environment, origin.lent), ...this.#lent.get(rootId) };
  }

  async #fetch(names: string[]): Promise<{ values: Variables; findings: Record<string, Finding> }> {
    const values: Variables = {};
    const findings: Record<string, Finding> = {};
    for (const name of new Set(names)) {
      try {
        values[name] = await this.#sources.get(name)!();
        findings[name] = { ok: true, detail: 'its source gives a value' };
      } catch (error) {
        findings[name] = {
          ok: false,
          detail: `the source of ${name} in config.yaml gave no value: ${(error as Error).message}`,
        };
      }
    }
    return { values, findings };
  }
}
