// Which live nodes a change replaces.

import { withoutIndices } from '../../workflow/step-path.ts';
import type { Node, Proposal, Run, Tree } from '../state.ts';
import { isTopLevel, lineage } from '../tree.ts';

/** `reopen` starts a step with others in it again, around the results that are kept. */
export type Fate = 'redo' | 'reopen' | 'stay';

export function fateOf(node: Node, proposal: Proposal): Fate {
  const { step, phase, inside } = node;
  const name = withoutIndices(node.path);
  if (proposal.replaces) return proposal.modified.includes(name) && phase !== 'ended' ? 'redo' : 'stay';
  if (proposal.affected.has(name)) return 'redo';
  if (!proposal.touched.has(name) || phase === 'pending') return 'stay';
  if (phase !== 'open' || inside!.failure) return 'reopen';
  const restarts =
    step.kind === 'loop' && (inside!.open === 0 || (inside!.opened > 1 && proposal.restarted.has(name)));
  return restarts ? 'reopen' : 'stay';
}

/** The outermost nodes that are not staying. A child work order goes or stays as a whole. */
export function* replacedIn(node: Node, proposal: Proposal): Generator<Node> {
  if (node.step.kind === 'workflow') return;
  for (const child of node.inside?.children.values() ?? []) {
    if (fateOf(child, proposal) === 'stay') yield* replacedIn(child, proposal);
    else yield child;
  }
}

/** None takes effect in a run that is failing, so none may keep it from saving its work and ending. */
function viableProposals({ root, proposals }: Run): MapIterator<Proposal> | undefined {
  return root.inside?.failure ? undefined : proposals?.values();
}

export function approvedChange(run: Run): Proposal | undefined {
  return viableProposals(run)?.find(({ approvedBy }) => approvedBy !== undefined);
}

/** The variables that the run borrows, or would under a change that is proposed. */
export function credentialsOf({ source, proposals }: Run): string[] {
  const proposed = [...(proposals?.values() ?? [])].flatMap(({ plan }) => plan.credentials);
  return [...new Set([...source.plan.credentials, ...proposed])];
}

/** An approved change is about to replace it, so it starts nothing and is stopped if it may be. */
export function isFrozen(node: Node): boolean {
  const proposal = approvedChange(node.run);
  return (
    proposal !== undefined && lineage(node).some((at) => !isTopLevel(at) && fateOf(at, proposal) !== 'stay')
  );
}

function awaitsRewind({ undo }: Tree, node: Node): boolean {
  const { step, workspace } = node;
  if (undo.size === 0 || step.kind === 'clone' || !workspace.clone || !undo.has(workspace.clone.name))
    return false;
  const owner = lineage(node).find((at) => at.workspace !== at.parent?.workspace)!;
  return owner.inside!.children.get(0)!.phase !== 'ended';
}

/** It may not start yet: a change is about to replace it, or stale work has to be taken back in its workspace. */
export function isKeptBack(tree: Tree, node: Node): boolean {
  return isFrozen(node) || awaitsRewind(tree, node);
}

/** A branch stays open for a change that is approved or that an agent in it has proposed, while one can take effect. */
export function awaitsChange(node: Node): boolean {
  const proposals = viableProposals(node.run);
  if (!proposals) return false;
  const name = withoutIndices(node.path);
  return proposals.some(
    ({ approvedBy, touched, by }) =>
      by.branch === node.path || (approvedBy !== undefined && (isTopLevel(node) || touched.has(name))),
  );
}
