// Commands to work orders. A human's applies only while what they were shown still stands.

import type { Access, Verified } from '../access/access.ts';
import { credentialsOf } from '../core/change/fate.ts';
import { decide, requireApprover, reviewOf, type Command as CoreCommand } from '../core/commands/index.ts';
import type { Actor, Review } from '../core/commands/ruling.ts';
import type { Event } from '../core/events.ts';
import type { Context } from '../core/facts.ts';
import type { Attempt } from '../core/state.ts';
import { currentRun, rootOrder } from '../core/tree.ts';
import type { CommandRequest, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Principal } from '../protocol/identity.ts';
import type { StepRequest } from '../protocol/step-api.ts';
import type { Material } from '../protocol/views.ts';
import { withoutIndices } from '../workflow/step-path.ts';
import { orderIn, type Authority } from './authority.ts';
import type { Coordinator } from './coordinator.ts';
import type { LiveTree } from './live-tree.ts';
import { loadProposal, withLoaded, type Loaded, type TreeCommand } from './loading.ts';
import { digestOf, keepMaterial, show, staleMaterial, type Shown } from './material.ts';
import { viewOf } from './order-rows.ts';
import { savePlan } from './plans.ts';
import type { Acknowledge } from './receipts.ts';

/** A review is the same whoever asks for it. */
const ONLOOKER: Actor = { name: 'anyone', owner: 'anyone' };

const withoutDiffs = (review: Review | undefined): string =>
  JSON.stringify({ ...review, diffs: undefined, notes: undefined });

function requireRevision({ tree }: Context, expected: string | undefined): void {
  if (expected === undefined || expected === String(tree.revision)) return;
  throw new PraxisError(
    'STALE_REVISION',
    `${tree.id} is at revision ${tree.revision}, and not ${expected}. Read its status again.`,
  );
}

/** A policy about a step must hold however the command names that step, or leaves it out. */
function decidedSteps({ tree }: LiveTree, command: TreeCommand, { step }: Review): Set<string> {
  const listed = 'steps' in command ? command.steps : [];
  const named = listed.length > 0 ? listed : [step ?? ('step' in command ? command.step : undefined)];
  const order = tree.orders.get(orderIn(command) ?? '');
  const [within, whole] = order ? [currentRun(order).root.path, order.owner?.path] : [];
  return new Set(
    named.map((local) => withoutIndices(local === undefined ? (whole ?? '') : (within ?? '') + local)),
  );
}

/** The agent's own `PATH` would choose the git that is run before any human has looked. */
function asFromAgent(command: TreeCommand): TreeCommand {
  return command.type === 'start' ? { ...command, origin: { ...command.origin, env: undefined } } : command;
}

export class Commands {
  readonly #coordinator: Coordinator;
  readonly #access: Access;
  readonly #authority: Authority;

  constructor(coordinator: Coordinator, access: Access, authority: Authority) {
    this.#coordinator = coordinator;
    this.#access = access;
    this.#authority = authority;
  }

  async execute(
    principal: Principal,
    given: TreeCommand,
    request: CommandRequest,
    acknowledge: Acknowledge,
  ): Promise<CommandResult> {
    const { proof, expectedRevision } = request;
    const isAgent = principal.kind === 'AGENT';
    // An agent could otherwise lend the address to which a human's key is then sent.
    const credentials = (!isAgent && request.credentials) || {};
    const command = isAgent ? asFromAgent(given) : given;
    const human = proof && (await this.#access.verify(principal, proof));
    return withLoaded(this.#coordinator, command, credentials, async (live, loaded) => {
      const shown = human && (await this.#show(live, loaded.command));
      for (const step of shown ? decidedSteps(live, command, shown.review) : [])
        await this.#authority.permitDecision(human!, command, step);
      if (shown && digestOf(shown.material) !== human.materialDigest) throw staleMaterial();
      const actor = { ...this.#actor(principal, human, shown), isAgent, lends: Object.keys(credentials) };
      return live.consult((context) => {
        this.#access.confirm(principal, human);
        requireRevision(context, expectedRevision);
        // Reading the workspace took time, in which the tree may have moved.
        if (
          shown &&
          withoutDiffs(reviewOf({ ...context, actor: ONLOOKER }, loaded.command)) !==
            withoutDiffs(shown.review)
        )
          throw staleMaterial();
        const { events, message } = decide({ ...context, actor }, loaded.command);
        if (shown) {
          this.#access.spend(human.challengeId);
          keepMaterial(this.#coordinator.commits.batch, shown.material, live.tree.id);
        }
        this.#apply(live, loaded, events, context, credentials);
        return acknowledge({
          workOrderId: orderIn(command) ?? live.tree.id,
          message,
          session: human?.session,
        });
      });
    });
  }

  async material(principal: Principal, command: TreeCommand): Promise<Material | undefined> {
    const shown = await withLoaded(this.#coordinator, command, undefined, (live, loaded) =>
      this.#show(live, loaded.command),
    );
    // Where it is plain who will decide, a refusal comes before the passphrase is asked for.
    const users = this.#access.directory.users();
    const decider = principal.kind === 'HUMAN' ? principal : users.length === 1 && users[0];
    if (shown && decider) requireApprover(shown.review, decider.name);
    return shown?.material;
  }

  /** A step's proposal. It has no receipt: sent again, it is refused for the ids that it has already taken. */
  proposeFor(
    rootId: string,
    attempt: Attempt,
    request: Extract<StepRequest, { type: 'propose' }>,
  ): Promise<string> {
    return this.#coordinator.using(rootId, async (live) => {
      const loaded = await loadProposal(this.#coordinator, live, attempt, request);
      return live.consult((context) => {
        const { events, message } = decide({ ...context, actor: ONLOOKER }, loaded.command);
        this.#apply(live, loaded, events, context, {});
        return message;
      });
    });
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
    // A run from another file has a starter of its own.
    if (command.type === 'rerun' && command.replacement) coordinator.vault.forget(order.id);
    if (!order.closure) coordinator.vault.lend(order.id, credentialsOf(currentRun(order)), credentials);
    coordinator.scheduler.reconsider(live);
    if (command.type !== 'invalidate') return;
    const view = viewOf(row!);
    view.acceptance = { ...view.acceptance!, state: 'INVALIDATED', reason: command.reason };
    batch.orders.set(row!.id, { ...row!, view: JSON.stringify(view) });
  }

  #actor(principal: Principal, human: Verified | undefined, shown: Shown | undefined): Actor {
    const owner = this.#access.directory.firstOwner()?.name ?? 'owner';
    if (!human || !shown) return { name: principal.name, owner };
    const { name, method, challengeId, materialDigest } = human;
    return {
      name,
      owner,
      human: { method, via: principal.name, challengeId, materialDigest, seen: shown.seen },
    };
  }

  async #show(live: LiveTree, command: CoreCommand): Promise<Shown | undefined> {
    const review = await live.consult((context) => reviewOf({ ...context, actor: ONLOOKER }, command));
    return review && show(this.#coordinator, live.tree, review);
  }
}
