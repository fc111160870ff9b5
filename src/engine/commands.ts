// Commands: each applies once, and a human's only while what they were shown still stands.

import { hash } from 'node:crypto';
import type { Access, Verified } from '../access/access.ts';
import { credentialsOf } from '../core/change/fate.ts';
import { decide, requireApprover, reviewOf, type Command as CoreCommand } from '../core/commands/index.ts';
import type { Actor, Review } from '../core/commands/ruling.ts';
import type { Event } from '../core/events.ts';
import type { Context } from '../core/facts.ts';
import type { Attempt } from '../core/state.ts';
import { currentRun, rootOrder } from '../core/tree.ts';
import type { Command, CommandRequest, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { StepRequest } from '../protocol/step-api.ts';
import type { Challenge, Material, WorkOrderView } from '../protocol/views.ts';
import type { Coordinator } from './coordinator.ts';
import type { LiveTree } from './live-tree.ts';
import { loadProposal, withLoaded, type Loaded } from './loading.ts';
import { enrolmentMaterial, show, type Shown } from './material.ts';
import { savePlan } from './plans.ts';
import { recordWaiver, WAIVER_MATERIAL } from './waiver.ts';

/** The holder of the operator credential, who may be any local program. */
const OPERATOR = 'operator';

export type EngineRequest = CommandRequest & { command: Exclude<Command, { type: 'stop' }> };

const digestOf = (material: Material): string =>
  hash('sha256', JSON.stringify({ ...material, notes: undefined }));
const withoutDiffs = (review: Review | undefined): string =>
  JSON.stringify({ ...review, diffs: undefined, notes: undefined });

function stale(): PraxisError {
  return new PraxisError(
    'STALE_MATERIAL',
    'What you were shown has changed since. Look at it again, then decide.',
  );
}

export class Commands {
  readonly #coordinator: Coordinator;
  readonly #access: Access;
  /** Requests that are being handled, or whose commit is on its way. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(coordinator: Coordinator, access: Access) {
    this.#coordinator = coordinator;
    this.#access = access;
  }

  /** A request that comes again gets its recorded result. A refusal records nothing. */
  async execute(request: EngineRequest): Promise<CommandResult> {
    const { commits } = this.#coordinator;
    const { requestId } = request;
    commits.assertAvailable();
    while (this.#underWay.has(requestId)) await this.#underWay.get(requestId);
    const handled = this.#once(request);
    const done = handled.catch(() => {}).then(() => commits.flushed());
    this.#underWay.set(
      requestId,
      done.then(() => this.#underWay.delete(requestId)),
    );
    // Even a refusal may rest on something that is not durable yet.
    return handled.finally(() => commits.confirmed());
  }

  async challenge(command: Command): Promise<Challenge> {
    const material = await this.#materialFor(command);
    await this.#coordinator.commits.confirmed();
    const materialDigest = digestOf(material);
    return {
      ...this.#access.challenge(materialDigest),
      material,
      materialDigest,
      enrolled: this.#access.ownerName !== undefined,
    };
  }

  /** An agent's proposal. It has no receipt: sent again, it is refused for the ids that it has already taken. */
  async proposeFor(
    live: LiveTree,
    attempt: Attempt,
    request: Extract<StepRequest, { type: 'propose' }>,
  ): Promise<string> {
    const loaded = await loadProposal(this.#coordinator, live, attempt, request);
    return live.consult(await this.#authorize(live, loaded, undefined, {}));
  }

  async #materialFor(command: Command): Promise<Material> {
    if (command.type === 'enroll') return enrolmentMaterial(command.name, this.#access.ownerName);
    if (command.type === 'waive') return WAIVER_MATERIAL;
    const shown =
      command.type !== 'stop' &&
      (await withLoaded(this.#coordinator, command, undefined, (live, loaded) =>
        this.#show(live, loaded.command),
      ));
    if (shown) {
      if (this.#access.ownerName) requireApprover(shown.review, this.#access.ownerName);
      return shown.material;
    }
    throw new PraxisError(
      'WRONG_STATE',
      `This "${command.type}" needs no human. Send it without a challenge.`,
    );
  }

  async #once(request: EngineRequest): Promise<CommandResult> {
    const { ports, commits } = this.#coordinator;
    const { requestId, command, proof, credentials = {} } = request;
    const digest = hash('sha256', JSON.stringify(command), 'base64url');
    const receipt = await ports.store.receipt(requestId);
    if (receipt?.digest === digest) return JSON.parse(receipt.result) as CommandResult;
    if (receipt)
      throw new PraxisError(
        'REQUEST_CONFLICT',
        `Request ${requestId} was another command. Use a new requestId.`,
      );
    const record = (result: CommandResult, session?: string): CommandResult => {
      commits.batch.receipts.push({ requestId, digest, result: JSON.stringify(result) });
      return { ...result, session };
    };
    if (command.type === 'enroll') {
      if (!proof)
        throw new PraxisError('HUMAN_REQUIRED', 'Enrolling needs a setup challenge. Use "praxis enroll".');
      const shown = digestOf(enrolmentMaterial(command.name, this.#access.ownerName));
      const { setting, session } = await this.#access.enroll(command.name, proof, shown);
      commits.batch.settings.set(...setting);
      return record({ message: `Enrolled ${command.name} as the owner.` }, session);
    }
    const human = proof && (await this.#access.verify(proof));
    if (command.type === 'waive')
      return record({ message: this.#waive(command.unconfined, human) }, human?.session);
    return withLoaded(this.#coordinator, command, credentials, async (live, loaded) => {
      const apply = await this.#authorize(live, loaded, human, credentials);
      const workOrderId = 'workOrderId' in command ? command.workOrderId : live.tree.id;
      return live.consult((context) => record({ workOrderId, message: apply(context) }, human?.session));
    });
  }

  /** Anyone may bring the sandbox back. Only a human may do without it. */
  #waive(unconfined: boolean, human: Verified | undefined): string {
    if (unconfined) {
      if (!human)
        throw new PraxisError('HUMAN_REQUIRED', `${WAIVER_MATERIAL.title} That is a human's decision.`);
      if (human.materialDigest !== digestOf(WAIVER_MATERIAL)) throw stale();
      this.#access.spend(human.challengeId);
    }
    recordWaiver(this.#coordinator.commits.batch, unconfined ? human!.name : undefined);
    return unconfined
      ? 'Where there is no sandbox, new runs go without one.'
      : 'New runs that need a sandbox are held without one.';
  }

  /** Gives the function that decides and applies the command, in one turn. */
  async #authorize(
    live: LiveTree,
    loaded: Loaded,
    human: Verified | undefined,
    credentials: Record<string, string>,
  ): Promise<(context: Context) => string> {
    const shown = human && (await this.#show(live, loaded.command));
    if (shown && digestOf(shown.material) !== human.materialDigest) throw stale();
    const actor = shown ? this.#actor(human.name, { ...human, seen: shown.seen }) : this.#actor(OPERATOR);
    return (context) => {
      // Reading the workspace took time, in which the tree may have moved.
      if (
        shown &&
        withoutDiffs(reviewOf({ ...context, actor: this.#actor(OPERATOR) }, loaded.command)) !==
          withoutDiffs(shown.review)
      ) {
        throw stale();
      }
      const { events, message } = decide(
        { ...context, actor: { ...actor, lends: Object.keys(credentials) } },
        loaded.command,
      );
      if (shown) this.#access.spend(human.challengeId);
      this.#apply(live, loaded, events, context, credentials);
      return message;
    };
  }

  #apply(
    live: LiveTree,
    { command, pinned, row }: Loaded,
    events: Event[],
    context: Context,
    credentials: Record<string, string>,
  ): void {
    const coordinator = this.#coordinator;
    const { batch } = coordinator.commits;
    if (pinned) savePlan(pinned, batch);
    if (command.type === 'start') coordinator.adopt(live);
    const source = command.type === 'rerun' ? currentRun(rootOrder(live.tree)).source : undefined;
    const plan = pinned ?? source;
    live.turn(() => live.apply(events, context, plan && new Map([[plan.planDigest, plan.plan]])));
    if (live.broken) throw live.broken;
    const order = rootOrder(live.tree);
    if (!order.closure) coordinator.vault.lend(order.id, credentialsOf(currentRun(order)), credentials);
    coordinator.scheduler.reconsider(live);
    if (command.type !== 'invalidate') return;
    const view = JSON.parse(row!.view) as WorkOrderView;
    view.acceptance = { ...view.acceptance!, state: 'INVALIDATED', reason: command.reason };
    batch.orders.set(row!.id, { ...row!, view: JSON.stringify(view) });
  }

  #actor(name: string, human?: Actor['human']): Actor {
    return { name, owner: this.#access.ownerName ?? 'owner', human };
  }

  async #show(live: LiveTree, command: CoreCommand): Promise<Shown | undefined> {
    const review = await live.consult((context) =>
      reviewOf({ ...context, actor: this.#actor(OPERATOR) }, command),
    );
    return review && show(this.#coordinator.ports, live.tree, review);
  }
}
