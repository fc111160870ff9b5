// Deliberate faults, each with the oracle that is meant to catch it. They exist only in a test's own process.

import type { OracleName } from '../oracles/index.ts';

export interface Fault {
  oracle: OracleName;
  /** Under `src/`. */
  file: string;
  /** Must occur exactly once in the file. */
  anchor: string;
  replacement: string;
}

export const FAULTS: Record<string, Fault> = {
  'gc takes a file that a running step has just stored': {
    oracle: 'retention',
    file: 'engine/retention/collection.ts',
    anchor: 'Math.min(quietSince, this.#closedBy)',
    replacement: 'Infinity',
  },
  'gc takes the files of open work': {
    oracle: 'retention',
    file: 'engine/retention/collection.ts',
    anchor: ' && !references.digests.has(digest)',
    replacement: '',
  },
  'an external step is repeated after a crash': {
    oracle: 'effects',
    file: 'core/decide/reports.ts',
    anchor: "cutShort && effectOf(tree, step) === 'external'",
    replacement: "cutShort && activeMs !== undefined && effectOf(tree, step) === 'external'",
  },
  'a failed external step is repeated without a human': {
    oracle: 'effects',
    file: 'core/commands/retry.ts',
    anchor: 'review: external ?',
    replacement: 'review: false ?',
  },
  'restored work goes on unasked': {
    oracle: 'restores',
    file: 'core/decide/recovery.ts',
    anchor: 'tree.wholeSince > restore.epoch',
    replacement: 'tree.wholeSince > 0',
  },
  'a step is dispatched before its commit': {
    oracle: 'durability',
    file: 'engine/supervisor.ts',
    anchor: 'this.#commits.afterCommit(() => this.#dispatch(',
    replacement: 'this.#ports.clock.soon(() => this.#dispatch(',
  },
  'a tree that has left memory goes on deciding': {
    oracle: 'durability',
    file: 'engine/coordinator.ts',
    anchor: 'oldest.evicted = true;',
    replacement: '',
  },
  'a fenced coordinator carries on': {
    oracle: 'durability',
    file: 'engine/commit-loop.ts',
    anchor: 'if (error instanceof Fenced) {',
    replacement: 'if (error instanceof Fenced) { return true;',
  },
  "a superseded attempt's result counts": {
    oracle: 'attempts',
    file: 'core/decide/reports.ts',
    anchor: 'context.tree.running.get(attemptId);',
    replacement: 'context.tree.running.get(attemptId) ?? context.tree.nodes.get(step)?.task?.attempt;',
  },
  "admission skips an ancestor's limit": {
    oracle: 'ledger',
    file: 'core/ledger.ts',
    anchor: 'if (limit === undefined) continue;',
    replacement: "if (limit === undefined || (scope !== from && scope.kind === 'step')) continue;",
  },
  'a reservation stops at the child work order': {
    oracle: 'ledger',
    file: 'core/ledger.ts',
    anchor: 'if (fromReserve) balance.reserve += cost;',
    replacement:
      "if (fromReserve) balance.reserve += cost; if (column === 'reserved' && scope.kind === 'workOrder') break;",
  },
  'a crash refunds the reservation': {
    oracle: 'ledger',
    file: 'core/decide/reports.ts',
    anchor: 'figuresOf(final ? used :',
    replacement: 'figuresOf(final || activeMs === undefined ? used :',
  },
  'each pass of a loop gets its limits afresh': {
    oracle: 'ledger',
    file: 'core/evolve/nodes.ts',
    anchor: "at.parent?.step.kind === 'loop' ? '*' : at.step.id || at.position",
    replacement: 'at.step.id || at.position',
  },
  'a step gets past a rejected gate': {
    oracle: 'gates',
    file: 'core/decide/start.ts',
    anchor: 'if (gate !== undefined) {',
    replacement: 'if (false) {',
  },
  'an approval outlasts a change to the files': {
    oracle: 'gates',
    file: 'core/decide/work.ts',
    anchor: 'node.approval && reachesOutside(tree, step)',
    replacement: 'false',
  },
  'a program decides a gate': {
    oracle: 'authority',
    file: 'core/commands/index.ts',
    anchor: 'if (!review) return',
    replacement: "if (!review || command.type === 'approve') return",
  },
  'a decision counts for material that was not shown': {
    oracle: 'authority',
    file: 'engine/commands.ts',
    anchor: 'shown && digestOf(shown.material) !== human.materialDigest',
    replacement: 'false',
  },
  "an agent's work order starts unapproved": {
    oracle: 'access',
    file: 'core/commands/orders.ts',
    anchor: 'if (actor.isAgent) events.push',
    replacement: 'if (false) events.push',
  },
  'a revoked token goes on working': {
    oracle: 'access',
    file: 'access/directory.ts',
    anchor: 'if (!which(token)) continue;',
    replacement: 'continue;',
  },
  'an expected revision is not compared': {
    oracle: 'receipts',
    file: 'engine/commands.ts',
    anchor: 'requireRevision(context, expectedRevision);',
    replacement: '',
  },
  'a receipt is lost': {
    oracle: 'receipts',
    file: 'engine/receipts.ts',
    anchor: 'const receipt = await ports.store.receipt(key);',
    replacement: 'const receipt = undefined;',
  },
  'a reply leaves before its commit': {
    oracle: 'receipts',
    file: 'engine/receipts.ts',
    anchor: 'handled.finally(() => commits.confirmed())',
    replacement: 'handled',
  },
  'a closed work order takes commands': {
    oracle: 'closure',
    file: 'core/commands/ruling.ts',
    anchor: 'if (order && !order.closure) return order;',
    replacement: 'if (order) return order;',
  },
  'a tick fires twice': {
    oracle: 'ticks',
    file: 'core/decide/schedule.ts',
    anchor: 'index: opened }, movedTo(node, after)]',
    replacement: 'index: opened }, movedTo(node, opened === 0 ? due - 1 : after)]',
  },
  'a fan-out exceeds its "parallel"': {
    oracle: 'exclusion',
    file: 'core/decide/admission.ts',
    anchor: 'fullFanOut(node) ?? ',
    replacement: '',
  },
  'a writing agent shares its workspace': {
    oracle: 'exclusion',
    file: 'core/occupancy.ts',
    anchor: 'exclusive || ',
    replacement: '',
  },
  'a writing agent shares its folder with another work order': {
    oracle: 'exclusion',
    file: 'core/occupancy.ts',
    anchor: 'facts.directory(run)',
    replacement: 'undefined',
  },
  'what a dead coordinator left is not swept': {
    oracle: 'exclusion',
    file: 'engine/supervisor.ts',
    anchor: 'if (tree.running.size > 0) await',
    replacement: 'if (false) await',
  },
  'a pause does not stop admission': {
    oracle: 'brakes',
    file: 'core/decide/admission.ts',
    anchor: '(isBraked(node) && ',
    replacement: '(false && ',
  },
  'the rule lets a proposal through beyond its bounds': {
    oracle: 'proposals',
    file: 'core/change/rule.ts',
    anchor: 'if (bound !== undefined) return bound;',
    replacement: '',
  },
  'a change takes effect while a step that it replaces is running': {
    oracle: 'activation',
    file: 'core/change/activation.ts',
    anchor: "node.phase === 'running' ||",
    replacement: '',
  },
  'a kept result is worked out again': {
    oracle: 'results',
    file: 'core/decide/advance.ts',
    anchor: 'if (kept) return kept;',
    replacement: '',
  },
  'a snapshot leaves something out': {
    oracle: 'replay',
    file: 'engine/journal.ts',
    anchor: 'serialize(this.tree)',
    replacement: 'serialize({ ...this.tree, agentRan: false })',
  },
  'a late report breaks its tree': {
    oracle: 'health',
    file: 'core/evolve/attempts.ts',
    anchor: "'attempt.fenced'() {}",
    replacement: "'attempt.fenced': endAttempt",
  },
  'a new timer is not armed': {
    oracle: 'liveness',
    file: 'engine/coordinator.ts',
    anchor: 'this.#timers.expect(dueAt);',
    replacement: '',
  },
};

export function patched(source: string, { file, anchor, replacement }: Fault): string {
  const parts = source.split(anchor);
  if (parts.length !== 2)
    throw new Error(
      `src/${file} has "${anchor}" ${parts.length - 1} times. Move the fault's anchor to where that rule is now.`,
    );
  return parts.join(replacement);
}
