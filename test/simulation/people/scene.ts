// What people know when they choose what to do: the work orders and steps that exist, and their workflows.

import type { CommandOf } from '../../../src/protocol/commands.ts';
import type { HoldReason } from '../../../src/workflow/vocabulary.ts';
import type { Records, RootRecord, StepRecord } from '../oracles/record.ts';
import type { Random } from '../random.ts';
import type { Blueprint } from '../workflows/blueprint.ts';
import { drawBlueprint } from '../workflows/generate.ts';
import { definitionOf } from '../workflows/write.ts';
import { REPOSITORIES } from '../world/outside.ts';
import type { Surroundings } from '../world/surroundings.ts';
import type { Member } from './team.ts';

const MAX_WORKFLOWS = 3;

export type Files = Pick<CommandOf<'start'>, 'definition' | 'origin'>;
export interface Target {
  workOrderId: string;
  step: string;
}

export class Scene {
  readonly random: Random;
  readonly #around: Surroundings;

  constructor(around: Surroundings) {
    this.random = around.random;
    this.#around = around;
  }

  get now(): number {
    return this.#around.timeline.now;
  }

  get record(): Records {
    return this.#around.witness.record;
  }

  get team(): Member[] {
    return this.#around.witness.team;
  }

  get roots(): RootRecord[] {
    return [...this.#around.witness.record.roots.values()];
  }

  /** Requests that are still on their way count too. */
  get isCrowded(): boolean {
    return this.#around.witness.record.blueprints.size >= MAX_WORKFLOWS;
  }

  newBlueprint(mostSteps: number): Blueprint {
    const workOrders = this.roots.flatMap(({ orders }) => [...orders.keys()]);
    return drawBlueprint(this.random, { now: this.now, workOrders }, this.random.between(2, mostSteps));
  }

  /** `governing` is what the oracles hold the work order to, where that is more than the file. */
  files(blueprint: Blueprint, governing: Blueprint = blueprint, inGit = true): Files {
    const { blueprints } = this.#around.witness.record;
    const parent = inGit ? REPOSITORIES : '/folders/';
    const folder = parent + blueprints.size;
    blueprints.set(folder, governing);
    const definition = definitionOf(blueprint);
    this.#around.witness.trace(`workflow ${folder}`, JSON.stringify(definition.workflows));
    return { definition, origin: { cwd: this.random.of(folder, `${parent}0`), folder, env: {} } };
  }

  editedFiles(blueprint: Blueprint): Pick<CommandOf<'change'>, 'definition' | 'folder' | 'reason'> {
    const reason = this.record.draft({ kind: 'file', blueprint });
    const definition = definitionOf(blueprint);
    this.#around.witness.trace(reason, JSON.stringify(definition.workflows));
    return { definition, folder: `/edits/${reason}`, reason };
  }

  /** Mostly one that is wanted and open, but also one that is not, and now and then none at all. */
  root(isWanted: (root: RootRecord) => boolean = ({ order }) => !order.closed): RootRecord | undefined {
    const { random, roots } = this;
    return random.among(random.chance(0.85) ? roots.filter(isWanted) : roots);
  }

  order(root: RootRecord | undefined = this.root()): { workOrderId: string } | undefined {
    if (this.random.chance(0.02)) return { workOrderId: 'nowhere' };
    return (
      root && { workOrderId: this.random.chance(0.7) ? root.id : this.random.among([...root.orders.keys()])! }
    );
  }

  step(isWanted: (step: StepRecord, path: string, root: RootRecord) => boolean): Target | undefined {
    const isChoosy = this.random.chance(0.96);
    const found = this.roots.flatMap((root) =>
      [...root.steps]
        .filter(([path, step]) => !isChoosy || isWanted(step, path, root))
        .map(([path]) => ({ root, path })),
    );
    const chosen = this.random.among(found.filter(({ path }) => path !== '' && !path.endsWith('.')));
    if (!chosen) return undefined;
    // A child's steps can be named through any work order around them.
    const { id, prefix } = this.random.among(chosen.root.ordersAround(chosen.path))!;
    return { workOrderId: id, step: chosen.path.slice(prefix.length) };
  }

  orderOrStep(): { workOrderId: string; step?: string } | undefined {
    return this.random.chance(0.5) ? this.order() : this.step(({ ended }) => !ended);
  }

  gate(): Target | undefined {
    return this.step(({ gateOpen }) => gateOpen === true);
  }

  held(...reasons: HoldReason[]): Target | undefined {
    return this.step((_, path, { holds }) =>
      holds.values().some(({ reason, steps }) => steps.has(path) && reasons.includes(reason)),
    );
  }
}
