// Whether a caller may: first by the rules that nothing can change, and then by the policy.

import { PraxisError } from '../protocol/errors.ts';
import { DAY_MS, type Principal } from '../protocol/identity.ts';
import { isHome } from './caller.ts';
import type { Directory } from './directory.ts';
import { Expiring } from './expiring.ts';
import { ACTIONS, type Action, type Policy, type Question } from './policy.ts';

/** For each agent, in a day. */
const MAX_RECORDED_REFUSALS = 20;

export type About = Partial<Pick<Question, 'workOrder' | 'step' | 'decision'>>;

export class Guard {
  readonly #directory: Directory;
  readonly #policy: Policy;
  readonly #log: (message: string, error: unknown) => void;
  readonly #refusalsOfAgents: Expiring<{ count: number }>;
  /** A broken rule fails for every row of every list. */
  #lastLogged: string | undefined;

  constructor(directory: Directory, policy: Policy, log: (message: string, error: unknown) => void) {
    this.#directory = directory;
    this.#policy = policy;
    this.#log = log;
    this.#refusalsOfAgents = new Expiring(DAY_MS, directory.means);
  }

  async allows(principal: Principal, action: Action, about: About = {}): Promise<boolean> {
    return (await this.#objection({ principal, action, decision: false, ...about })) === undefined;
  }

  async permit(principal: Principal, action: Action, about: About = {}): Promise<void> {
    const objection = await this.#objection({ principal, action, decision: false, ...about });
    if (objection !== undefined) this.refuse(principal, action, objection, about.workOrder?.id);
  }

  refuse({ kind, name }: Principal, action: Action, objection: string, workOrderId?: string): never {
    const text = `${name} may not use "${action}"${workOrderId ? ` on ${workOrderId}` : ''}: ${objection}`;
    if (kind === 'AGENT') this.#record(name, action, text);
    throw new PraxisError('FORBIDDEN', text);
  }

  /** What an agent has tried is worth a human's look, but must not let it fill the disk. */
  #record(agent: string, action: Action, text: string): void {
    let refusals = this.#refusalsOfAgents.get(agent);
    if (!refusals) this.#refusalsOfAgents.set(agent, (refusals = { count: 0 }));
    if (++refusals.count <= MAX_RECORDED_REFUSALS) this.#directory.audit({ by: agent, action, text });
  }

  async #objection(question: Question): Promise<string | undefined> {
    const { principal, action, workOrder, decision } = question;
    const { group, agents, home, anyScope } = ACTIONS[action];
    const { kind, role, onlyWorkOrder } = principal;
    this.#directory.assertCurrent(principal);
    if (kind === 'AGENT' && !agents) return 'an agent can only read, start and propose. Ask a human.';
    if (onlyWorkOrder !== undefined && (workOrder ? workOrder.id !== onlyWorkOrder : !anyScope))
      return `its token is for work order ${onlyWorkOrder} alone. Ask an owner for a wider one.`;
    if (group === 'own' || (home && isHome(principal))) return undefined;
    try {
      if (await this.#policy.allows(question)) return undefined;
      return `${this.#policy.name} does not allow ${decision ? 'that decision' : 'that'} (role: ${role}). Ask an owner.`;
    } catch (error) {
      // A work order that does not exist is no fault of the policy.
      if (error instanceof PraxisError) throw error;
      if (String(error) !== this.#lastLogged)
        this.#log(
          `The policy failed on "${action}" by ${principal.name}, which is therefore refused.`,
          error,
        );
      this.#lastLogged = String(error);
      return `${this.#policy.name} failed, which counts as a no. An owner finds the cause in coordinator.log.`;
    }
  }
}
