// The commands that change a running workflow.

import type { CommandOf } from '../../../src/protocol/commands.ts';
import { edited } from '../workflows/edit.ts';
import { outline } from '../workflows/impact.ts';
import { withoutIndices } from '../workflows/paths.ts';
import type { Scene } from './scene.ts';

export function drawChange(scene: Scene): Omit<CommandOf<'propose'>, 'type'> | undefined {
  const root = scene.root(({ order }) => !order.runEnded);
  if (!root || root.blueprint.steps[0]!.kind === 'schedule') return undefined;
  const workOrderId = scene.random.chance(0.95) ? root.id : scene.random.among([...root.orders.keys()])!;
  return { workOrderId, ...scene.editedFiles(edited(scene.random, root.blueprint, scene.record.freshName)) };
}

export function drawReplace(scene: Scene): Omit<CommandOf<'replace'>, 'type'> | undefined {
  const { random, record } = scene;
  const target = scene.step(
    ({ ended }, path, root) =>
      !ended && outline(root.blueprint.steps).get(withoutIndices(path))?.step.kind === 'agent',
  );
  if (!target) return undefined;
  const step = random.of(target.step, target.step, target.step.replace(/\.?[^.]*$/, '') || undefined);
  const claude = random.chance(0.3);
  const model = random.maybe(0.7, () => record.freshName);
  const reason = record.draft({ kind: 'agent', step: step ?? '', claude, model });
  return { workOrderId: target.workOrderId, step, agent: claude ? 'claude' : 'helper', model, reason };
}

/** Mostly one that waits, but also one that is decided or stale. */
export function drawProposal(scene: Scene): { workOrderId: string; step: string } | undefined {
  const { random } = scene;
  const root = scene.root(({ proposals }) => proposals.size > 0);
  const name = random.chance(0.9) ? random.among([...(root?.proposals.keys() ?? [])]) : '@change.1';
  return root && name ? { workOrderId: root.id, step: name } : undefined;
}
