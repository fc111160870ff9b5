// Commands: each applies once, and a human's only while what they were shown still stands.

import { hash } from 'node:crypto';
import type { Access, Verified } from '../access/access.ts';
import { decide, requireApprover, reviewOf, type Command as CoreCommand } from '../core/commands/index.ts';
import type { Compiled } from '../core/commands/orders.ts';
import type { Actor, Review } from '../core/commands/ruling.ts';
import type { Event } from '../core/events.ts';
import type { Context } from '../core/facts.ts';
import { rootIdOf } from '../core/names.ts';
import { currentRun, rootOrder } from '../core/tree.ts';
import type { Command, CommandOf, CommandRequest, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Challenge, Material, WorkOrderView } from '../protocol/views.ts';
import type { OrderRow } from '../store/store.ts';
import { standingPlan } from '../workflow/compile.ts';
import type { Definition } from '../workflow/plan.ts';
import { timingProblem } from '../workflow/timing.ts';
import { unknownOrder, type Coordinator } from './coordinator.ts';
import type { LiveTree } from './live-tree.ts';
import { enrolmentMaterial, show, type Shown } from './material.ts';
import { pinPlan, savePlan, type PinnedPlan } from './plans.ts';
import { recordWaiver, WAIVER_MATERIAL, waiverInForce } from './waiver.ts';

/** The holder of the operator credential, who may be any local program. */
const OPERATOR = 'operator';

export type EngineRequest = CommandRequest & { command: Exclude<Command, { type: 'stop' }> };
type TreeCommand = Exclude<Command, { type: 'enroll' | 'waive' | 'stop' }>;

/** A command with all that the core needs loaded. */
interface Loaded {
  command: CoreCommand;
  pinned?: PinnedPlan;
  /** For `invalidate`. */
  row?: OrderRow;
}

const digestOf = (material: Material): string => hash('sha256', JSON.stringify(material));
const withoutDiffs = (review: Review | undefined): string => JSON.stringify({ ...review, diffs: undefined });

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

  async #materialFor(command: Command): Promise<Material> {
    if (command.type === 'enroll') return enrolmentMaterial(command.name, this.#access.ownerName);
    if (command.type === 'waive') return WAIVER_MATERIAL;
    const shown =
      command.type !== 'stop' &&
      (await this.#withTree(command, {}, (live, loaded) => this.#show(live, loaded.command)));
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
    return this.#withTree(command, credentials, async (live, loaded) => {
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
      const { events, message } = decide({ ...context, actor }, loaded.command);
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
    if (!order.closure) coordinator.vault.lend(order.id, currentRun(order).source, credentials);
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

  async #withTree<Result>(
    command: TreeCommand,
    credentials: Record<string, string>,
    work: (live: LiveTree, loaded: Loaded) => Promise<Result>,
  ): Promise<Result> {
    const coordinator = this.#coordinator;
    if (command.type === 'start' || command.type === 'schedule') {
      const pinned = this.#planOf(command);
      const compiled = await this.#locate(pinned, command, credentials);
      if (command.type === 'schedule') compiled.origin.base = undefined;
      const inputs = command.type === 'start' ? command.inputs : {};
      const waivedBy = pinned.plan.confined
        ? await waiverInForce(coordinator.ports, command.origin.env)
        : undefined;
      const start = { type: 'start', ...compiled, inputs, unconfined: command.unconfined, waivedBy } as const;
      return work(await coordinator.draft(), { command: start, pinned });
    }
    return coordinator.using(rootIdOf(command.workOrderId), async (live) => {
      if (command.type !== 'invalidate' && live.tree.orders.has(command.workOrderId))
        return work(live, await this.#load(command, credentials));
      await coordinator.commits.confirmed();
      const row = await coordinator.ports.store.order(command.workOrderId);
      if (!row) throw unknownOrder(command.workOrderId);
      if (command.type !== 'invalidate') return work(live, await this.#load(command, credentials));
      const accepted = (JSON.parse(row.view) as WorkOrderView).acceptance?.state === 'ACCEPTED';
      return work(live, { command: { ...command, accepted }, row });
    });
  }

  async #load(
    command: Exclude<TreeCommand, { type: 'start' | 'schedule' | 'invalidate' }>,
    credentials: Record<string, string>,
  ): Promise<Loaded> {
    if (command.type !== 'rerun') return { command };
    if (!command.replacement) return { command: { ...command, replacement: undefined } };
    const pinned = this.#coordinator.plans.compiled(command.replacement.definition as Definition);
    return {
      command: { ...command, replacement: await this.#locate(pinned, command.replacement, credentials) },
      pinned,
    };
  }

  #planOf(command: CommandOf<'start' | 'schedule'>): PinnedPlan {
    const definition = command.definition as Definition;
    if (command.type === 'start') return this.#coordinator.plans.compiled(definition);
    const problem = timingProblem(command.schedule.timing);
    if (problem) throw new PraxisError('INVALID_INPUT', problem);
    return pinPlan(standingPlan(definition, command.inputs, command.schedule, command.limits));
  }

  async #locate(
    { plan, planDigest }: PinnedPlan,
    { origin }: Pick<CommandOf<'start'>, 'origin'>,
    credentials: Record<string, string>,
  ): Promise<Compiled> {
    const lent = plan.credentials.filter((name) => Object.hasOwn(credentials, name));
    if (!plan.needsRepository) return { plan, planDigest, origin: { ...origin, lent } };
    const found = await this.#coordinator.ports.executor.findRepository(origin.cwd, origin.env);
    if (found?.head)
      return { plan, planDigest, origin: { ...origin, lent, repository: found.root, base: found.head } };
    const cause = found
      ? `${found.root} has no commit yet. Make one`
      : `${origin.cwd} is not in a git repository. Run it from one`;
    throw new PraxisError(
      'NO_REPOSITORY',
      `This workflow works on its own branch, but ${cause}, or set "workspace: directory".`,
    );
  }
}
