// Gates and holds as people see them, each with the command lines that move it.

import { quote } from 'shlex';
import { isOpenGate } from '../../core/commands/gates.ts';
import { evidenceOf } from '../../core/commands/held.ts';
import { localPath } from '../../core/commands/ruling.ts';
import { repeatsIn } from '../../core/repeats.ts';
import { redoneBy } from '../../core/decide/gates.ts';
import { most, usageOf } from '../../core/ledger.ts';
import { CONTRACT_GATE, waitId } from '../../core/names.ts';
import type { Hold, Node, Proposal, Tree, WorkOrder } from '../../core/state.ts';
import { contains, currentRun, isQuestion, isTopLevel, lineage, subtree } from '../../core/tree.ts';
import type { GateView, HoldView } from '../../protocol/views.ts';
import { withoutIndices } from '../../workflow/step-path.ts';
import { formatDuration, formatMoney } from '../../workflow/units.ts';

const CENT = 10_000n;

/** A step's path as this work order sees it. A child's top level goes by the step that owns it. */
export function pathIn(order: WorkOrder, node: Node): string | null {
  const { root } = currentRun(order);
  if (node === root || !contains(root, node)) return null;
  return (isTopLevel(node) ? node.parent! : node).path.slice(root.path.length);
}

/** A root has all of the tree's. A child looks at its own steps, so that many children do not each read them all. */
export function gatesOf(tree: Tree, order: WorkOrder): IteratorObject<Node> {
  return (order.owner ? subtree(currentRun(order).root) : tree.waiting.values()).filter(isOpenGate);
}

/** Also the holds from above that keep its steps back. */
export function holdsOf(tree: Tree, order: WorkOrder): IteratorObject<Hold> {
  if (!order.owner) return tree.holds.values();
  const nodes = [...lineage(order.owner).filter(isTopLevel), ...subtree(currentRun(order).root)];
  return new Set(nodes.flatMap(({ holds }) => [...(holds ?? [])])).values();
}

function repeatFlags(paths: string[]): string {
  return paths.map((path) => ` --repeat ${quote(path)}`).join('');
}

export function gateView(tree: Tree, order: WorkOrder, node: Node): GateView {
  const step = pathIn(order, node)!;
  const kind = isQuestion(node) ? 'ask' : node.step.kind === 'accept' ? 'accept' : 'approve';
  const named = `${order.id} ${quote(step)}`;
  const repeats = repeatFlags(repeatsIn(tree, redoneBy(node), currentRun(order).root));
  const commands =
    kind === 'ask'
      ? [`praxis answer ${named} VALUE`]
      : [`praxis approve ${named}`, `praxis reject ${named} --reason TEXT${repeats}`];
  return { step, kind, text: node.gate!.text, waitId: waitId(tree, node), since: node.gate!.since, commands };
}

export function proposalView({ id }: WorkOrder, { name, proposalId, by, reason, since }: Proposal): GateView {
  const commands = [`praxis approve ${id} ${name}`, `praxis reject ${id} ${name} --reason TEXT`];
  return {
    step: name,
    kind: 'change',
    text: `${by.step ?? by.name} proposes a change: ${reason}`,
    waitId: proposalId,
    since,
    commands,
  };
}

export function contractView({ id, startedBy, unapprovedSince }: Tree): GateView {
  return {
    step: CONTRACT_GATE,
    kind: 'contract',
    text: `${startedBy} asks to run this.`,
    waitId: `${id}.c`,
    since: unapprovedSince!,
    commands: [`praxis approve ${id}`, `praxis reject ${id} --reason TEXT`],
  };
}

export function holdView(tree: Tree, order: WorkOrder, hold: Hold, now: number): HoldView {
  const { id: holdId, reason, message, since, limit } = hold;
  const own = order.owner && subtree(currentRun(order).root).find(({ holds }) => holds?.has(hold));
  const node = own ?? hold.node;
  return {
    holdId,
    reason,
    step: hold.step ?? pathIn(order, node),
    message,
    since,
    limit: limit && {
      scope: limit.scope.kind === 'operation' ? 'step' : limit.scope.kind,
      workOrderId: limit.owner.run.order.id,
      step: localPath(limit.owner) || undefined,
      dimension: limit.dimension,
      revision: limit.revision,
    },
    evidence: node.task && evidenceOf(node.task),
    commands: commandsFor(tree, order, hold, node, now),
  };
}

function commandsFor(tree: Tree, order: WorkOrder, hold: Hold, node: Node, now: number): string[] {
  const step = pathIn(order, node) ?? '';
  const named = `${order.id} ${quote(step)}`;
  if (hold.step !== undefined) {
    return [
      ...(hold.limit && hold.limit.scope.kind !== 'operation' && tree.nodes.has(hold.limit.owner.path)
        ? [raiseCommand(hold, now)]
        : []),
      `praxis retry ${order.id} ${quote(hold.step)}`,
    ];
  }
  switch (hold.reason) {
    case 'UNKNOWN_EFFECT':
      return [
        `praxis reconcile ${named} --applied --note TEXT`,
        `praxis reconcile ${named} --not-applied --note TEXT`,
      ];
    case 'RESTORED':
      return [
        `praxis reconcile ${tree.id} STEP --applied --note TEXT`,
        `praxis reconcile ${tree.id} --not-applied --spent DOLLARS --note TEXT`,
      ];
    case 'LIMIT':
      return [raiseCommand(hold, now)];
    case 'LOOP_EXHAUSTED':
      return [`praxis retry ${named}`, `praxis cancel ${named}`];
    case 'STEP_FAILED':
    case 'ACCEPTANCE_FAILED': {
      const own = node.error ? [] : [withoutIndices(step)];
      return [
        `praxis retry ${named}${repeatFlags(node.task ? own : repeatsIn(tree, [node], currentRun(order).root))}`,
        `praxis cancel ${named}`,
      ];
    }
    case 'SANDBOX_UNAVAILABLE':
      return [`praxis resume ${order.id}`, `praxis resume ${order.id} --unconfined`];
    default:
      return [`praxis resume ${step ? order.id : node.run.order.id}`];
  }
}

/** Suggests twice what is used or allowed, and enough for the step that was refused. */
function raiseCommand({ limit, node }: Hold, now: number): string {
  const { scope, owner, dimension } = limit!;
  const base = most(scope.limits[dimension]!, usageOf(scope, dimension, now));
  const need = dimension === 'cost' && 'maxCost' in node.step ? BigInt(node.step.maxCost ?? 0) : 1n;
  const amount = base + most(base, need);
  const isTime = dimension === 'active' || dimension === 'elapsed';
  const money = (): string => formatMoney(((amount + CENT - 1n) / CENT) * CENT).replaceAll(/[$,]/g, '');
  const value =
    dimension === 'cost'
      ? money()
      : isTime
        ? formatDuration(Math.ceil(Number(amount) / 60_000) * 60_000)
        : amount;
  const where = isTopLevel(owner)
    ? scope.kind === 'run'
      ? ' --per-run'
      : ''
    : ` ${quote(localPath(owner))}`;
  return `praxis limit ${owner.run.order.id}${where} --${dimension} ${String(value).replaceAll(' ', '')}`;
}
