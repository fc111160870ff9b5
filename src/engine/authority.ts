// Puts each request to the guard, with the work order that it is about.

import type { Access, Verified } from '../access/access.ts';
import type { About } from '../access/guard.ts';
import { ACTIONS, type Action, type OrderFacts } from '../access/policy.ts';
import type { Command } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Principal } from '../protocol/identity.ts';
import type { WorkOrderView } from '../protocol/views.ts';
import type { Coordinator } from './coordinator.ts';
import { viewOf } from './order-rows.ts';

const factsOf = ({ name, startedBy, source }: WorkOrderView): OrderFacts => ({ name, startedBy, source });

export const orderIn = (request: object): string | undefined =>
  (request as { workOrderId?: string }).workOrderId;

export function humanRequired(what: string): PraxisError {
  return new PraxisError(
    'HUMAN_REQUIRED',
    `${what} That is a human's decision: answer a challenge with that human's proof.`,
  );
}

export class Authority {
  readonly #coordinator: Coordinator;
  readonly #access: Access;

  constructor(coordinator: Coordinator, access: Access) {
    this.#coordinator = coordinator;
    this.#access = access;
  }

  permit(principal: Principal, action: Action, workOrderId?: string): Promise<void> {
    return this.#access.guard.permit(principal, action, this.#about(workOrderId));
  }

  /** Whether a work order is among those that a list or a stream shows to this principal. */
  sees(principal: Principal, workOrderId: string, view?: WorkOrderView): Promise<boolean> {
    return this.#access.guard.allows(principal, 'status', this.#about(workOrderId, view));
  }

  /** For a command that comes with no proof. */
  async permitAlone(principal: Principal, command: Command): Promise<void> {
    const { group } = ACTIONS[command.type];
    const needsHuman = group === 'decide' || (group === 'administer' && !this.#isPlain(command));
    if (!needsHuman) return this.permit(principal, command.type, orderIn(command));
    await this.permitRelay(principal, command);
    throw humanRequired(`"${command.type}" came with no proof.`);
  }

  /** For showing a command to a human, and for passing on that human's proof. */
  async permitRelay(principal: Principal, command: Command): Promise<void> {
    const { group } = ACTIONS[command.type];
    const workOrderId = orderIn(command);
    // Even showing a start runs git as the command says, so that takes leave to start.
    if (group === 'own' || group === 'operate' || principal.kind === 'AGENT')
      await this.permit(principal, command.type, workOrderId);
    if (group !== 'own' || principal.kind === 'AGENT') await this.permit(principal, 'challenge', workOrderId);
  }

  permitDecision({ name, role }: Verified, command: Command, step?: string): Promise<void> {
    const about = { ...this.#about(orderIn(command)), decision: true, step };
    return this.#access.guard.permit({ kind: 'HUMAN', name, role }, command.type, about);
  }

  #isPlain(command: Command): boolean {
    return (
      command.type === 'stop' ||
      command.type === 'user.recover' ||
      (command.type === 'waive' && !command.unconfined)
    );
  }

  #about(workOrderId: string | undefined, view?: WorkOrderView): About {
    if (workOrderId === undefined) return {};
    const id = this.#coordinator.rootOf(workOrderId);
    const facts = async (): Promise<OrderFacts> => factsOf(view ?? viewOf(await this.#coordinator.row(id)));
    return { workOrder: { id, facts } };
  }
}
