// The secrets that steps borrow. They are never stored, so a restart loses what starters have lent.

import type { Node, Source, Tree } from '../core/state.ts';
import { variablesIn } from '../protocol/environment.ts';
import type { Job, Service } from '../protocol/executor.ts';
import type { Finding, ProbeRequest } from '../protocol/probe.ts';
import { isGrant, reachesNetwork } from '../protocol/worker-credentials.ts';
import { LENT_VARIABLES, loginVariables } from '../workflow/agent-programs.ts';
import type { Permissions, RunStep, TaskStep } from '../workflow/plan.ts';
import type { Ports } from './ports.ts';

type Variables = Record<string, string>;

export type Loan = { credentials: Variables } | { missing: string };

interface Borrower {
  job: Job | RunStep;
  permissions: Permissions;
}

const NO_LOAN: Loan = { credentials: Object.freeze({}) };

/** The variables that a step asks for, by name or through a grant or a login. */
function askedFor({ job, permissions }: Borrower): string[] {
  const login = job.kind === 'agent' ? loginVariables(job.program) : [];
  return [...login, ...permissions.secrets.flatMap((name) => (isGrant(name) ? LENT_VARIABLES[name] : name))];
}

function usesProxy({ job, permissions }: Borrower, confined: boolean): boolean {
  // The engine's own git stays on this machine.
  if (job.kind === 'clone' || job.kind === 'result') return false;
  return (job.kind === 'verify' && job.setup !== undefined) || reachesNetwork(job, permissions, confined);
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
  borrow(tree: Tree, { step, run: { source } }: Node, job: Job, services?: Service[]): Loan | Promise<Loan> {
    if (source.plan.credentials.length === 0) return NO_LOAN;
    const borrowers: Borrower[] = [{ job, permissions: (step as TaskStep).permissions }];
    // A service that is gone is started again on the loan of the step that it serves.
    for (const service of services ?? []) {
      const server = tree.nodes.get(service.step)?.step;
      if (server?.kind === 'run') borrowers.push({ job: server, permissions: server.permissions });
    }
    const own = this.fromStarter(tree.id, source);
    const wanted = borrowers.flatMap(askedFor);
    const sourced = wanted.filter((name) => this.#sources.has(name));
    const confined = source.plan.confined && !tree.unconfined;
    if (borrowers.some((borrower) => usesProxy(borrower, confined))) wanted.push(...LENT_VARIABLES.network);
    // Without a key or address that the run began with, the step would silently use another account or route.
    const lost = source.origin.lent.filter(
      (name) => !(name in own) && wanted.includes(name) && !sourced.includes(name),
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
    const logins = agents.flatMap(loginVariables);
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
