// Each caller's commands apply once. A request that comes again gets its recorded result; a refusal records nothing.

import { hash } from 'node:crypto';
import { Expiring, type Means } from '../access/expiring.ts';
import type { CommandRequest, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Principal } from '../protocol/identity.ts';
import type { Coordinator } from './coordinator.ts';

const SECRET_MS = 5 * 60_000;

/** Adds the receipt to the commit that applies the command. */
export type Acknowledge = (result: CommandResult) => CommandResult;

/** As JSON, no two ids are stored alike, whatever characters they have. */
const receiptKey = ({ name }: Principal, requestId: string): string => JSON.stringify([name, requestId]);

export class Receipts {
  readonly #coordinator: Coordinator;
  /** Requests that are being handled, or whose commit is on its way. */
  readonly #underWay = new Map<string, Promise<unknown>>();
  /** By key and challenge, which only the first sender knows. */
  readonly #secrets: Expiring<string>;

  constructor(coordinator: Coordinator, means: Means) {
    this.#coordinator = coordinator;
    this.#secrets = new Expiring(SECRET_MS, means);
  }

  async once(
    principal: Principal,
    request: CommandRequest,
    apply: (acknowledge: Acknowledge) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    const { commits } = this.#coordinator;
    const key = receiptKey(principal, request.requestId);
    commits.assertAvailable();
    while (this.#underWay.has(key)) await this.#underWay.get(key);
    const handled = this.#handle(key, request, apply);
    const done = handled.catch(() => {}).then(() => commits.flushed());
    this.#underWay.set(
      key,
      done.then(() => this.#underWay.delete(key)),
    );
    // Even a refusal may rest on something that is not durable yet.
    return handled.finally(() => commits.confirmed());
  }

  /** It waits for a request that is under way, so that "none" is not followed by a commit. */
  async find(principal: Principal, requestId: string): Promise<CommandResult | undefined> {
    const key = receiptKey(principal, requestId);
    await this.#coordinator.commits.confirmed();
    while (this.#underWay.has(key)) await this.#underWay.get(key);
    const receipt = await this.#coordinator.ports.store.receipt(key);
    return receipt && (JSON.parse(receipt.result) as CommandResult);
  }

  async #handle(
    key: string,
    { requestId, command, proof }: CommandRequest,
    apply: (acknowledge: Acknowledge) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    const { ports, commits } = this.#coordinator;
    const digest = hash('sha256', JSON.stringify(command), 'base64url');
    const secretKey = key + (proof?.challengeId ?? '');
    const receipt = await ports.store.receipt(key);
    if (receipt?.digest === digest)
      return { ...(JSON.parse(receipt.result) as CommandResult), secret: this.#secrets.get(secretKey) };
    if (receipt)
      throw new PraxisError(
        'REQUEST_CONFLICT',
        `Request ${requestId} was another command. Use a new requestId.`,
      );
    return apply((result) => {
      commits.batch.receipts.push({
        requestId: key,
        digest,
        result: JSON.stringify({ ...result, session: undefined, secret: undefined }),
      });
      if (result.secret !== undefined) this.#secrets.set(secretKey, result.secret);
      return result;
    });
  }
}
