// When each step starts. Archon runs layer by layer and goes on past a failure; Praxis starts a step as soon as its
// needs allow, and holds a failure. Where the difference would show, it is written out as needs and conditions.

import { quote } from '../../workflow/problems.ts';
import { allOf, resultOf } from './cel.ts';
import type { Graph, Node, Rule } from './graph.ts';

const is = (node: Node, status: string): string => `${resultOf(node)}.status == '${status}'`;
const isNot = (node: Node, status: string): string => `${resultOf(node)}.status != '${status}'`;
export const listed = (nodes: Iterable<Node>): string => [...nodes].map(({ id }) => quote(id)).join(', ');

/** It pauses or ends the whole run in Archon, so that no later layer starts meanwhile. */
function halts({ kind, written, body }: Node): boolean {
  if (kind === 'approval' || kind === 'cancel' || (written.loop ?? written.loop_group)?.interactive)
    return true;
  return body?.nodes.some(halts) ?? false;
}

function endsRun({ kind, body }: Node): boolean {
  return kind === 'approval' || kind === 'cancel' || (body?.nodes.some(endsRun) ?? false);
}

/** The conditions of a rule. Only the nodes in `mayFail` can have failed and let the run go on. */
export function ruleConditions(rule: Rule, deps: Node[], mayFail: Set<Node>): string[] {
  if (rule === 'all_done' || deps.length === 0) return [];
  if (rule === 'all_success') return deps.map((dep) => is(dep, 'succeeded'));
  const one = deps.length > 1 ? `'succeeded' in ${statusesOf(deps)}` : is(deps[0]!, 'succeeded');
  const spared = rule === 'one_success' ? [] : deps.filter((dep) => mayFail.has(dep));
  return [one, ...spared.map((dep) => isNot(dep, 'failed'))];
}

export function statusesOf(nodes: Node[]): string {
  return `[${nodes.map((node) => `${resultOf(node)}.status`).join(', ')}]`;
}

export class Ordering {
  /** The nodes after whose failure Archon would still run something that depends on them. */
  readonly mayFail = new Set<Node>();
  readonly #order: Node[];
  readonly #halting: Node[];
  readonly #ancestors = new Map<Node, Set<Node>>();

  constructor({ layers }: Graph) {
    this.#order = layers.flat();
    this.#halting = this.#order.filter(halts);
    if (this.#order.every(({ rule }) => rule === 'all_success')) return;
    for (const node of this.#order)
      if (!endsRun(node) && this.survivorsOf(node).size > 0) this.mayFail.add(node);
  }

  descendantsOf(node: Node): Node[] {
    const found = new Set([node]);
    for (const later of this.#order) if (later.deps.some((dep) => found.has(dep))) found.add(later);
    return [...found].slice(1);
  }

  /** The descendants that can run though this node has failed. */
  survivorsOf(failed: Node): Set<Node> {
    const lost = new Set([failed]);
    const survivors = new Set<Node>();
    for (const node of this.descendantsOf(failed)) {
      const kept = node.deps.filter((dep) => !lost.has(dep)).length;
      const runs = {
        all_success: kept === node.deps.length,
        one_success: kept > 0,
        none_failed_min_one_success: kept > 0 && !node.deps.includes(failed),
        all_done: true,
      }[node.rule];
      (runs ? survivors : lost).add(node);
    }
    return survivors;
  }

  /** To be called in the order of the layers. `own` are the node's own conditions. */
  place(node: Node, own: string[]): { needs: string[]; join?: string; if?: string } {
    const { deps, rule, fields } = node;
    const awaited = this.#awaitedBy(node);
    const needs = [...deps, ...awaited].map(({ id }) => id);
    if (awaited.length > 0)
      fields.differs('depends_on', `It also waits for ${listed(awaited)}, as Archon's layers made it.`);

    const uncertain = deps.filter((dep) => this.mayFail.has(dep));
    const isSpelt = awaited.length > 0 || (uncertain.length > 0 && rule !== 'all_success');
    const conditions = [
      ...(rule === 'all_done' ? this.#unlessEnded(node, own) : []),
      ...ruleConditions(isSpelt ? rule : 'all_success', isSpelt ? deps : uncertain, this.mayFail),
      ...this.#unlessFailed(node),
      ...own,
    ];
    const join =
      rule === 'all_done' ? 'always' : rule === 'all_success' && awaited.length === 0 ? undefined : 'any';
    return { needs, join: needs.length > 0 ? join : undefined, if: allOf(conditions) || undefined };
  }

  #awaitedBy(node: Node): Node[] {
    const ancestors = new Set<Node>();
    const add = (earlier: Node): void => {
      ancestors.add(earlier);
      for (const each of this.#ancestors.get(earlier)!) ancestors.add(each);
    };
    node.deps.forEach(add);
    const awaited: Node[] = [];
    const wanted = [...node.reads, ...this.#halting.filter(({ layer }) => layer < node.layer)];
    for (const earlier of wanted.sort((a, b) => b.layer - a.layer)) {
      if (ancestors.has(earlier)) continue;
      add(earlier);
      awaited.push(earlier);
    }
    this.#ancestors.set(node, ancestors);
    return awaited;
  }

  /** `join: always` outlasts a failing run, and a condition that names a gate gets past its rejection. */
  #unlessEnded(node: Node, own: string[]): string[] {
    return [...this.#ancestors.get(node)!].filter(endsRun).flatMap((earlier) => {
      if (earlier.kind === 'cancel') return is(earlier, 'skipped');
      const isNamed = own.some((condition) => condition.includes(`${resultOf(earlier)}.`));
      return isNamed || earlier.body ? `${resultOf(earlier)}.status in ['succeeded', 'skipped']` : [];
    });
  }

  /** Archon lets nothing use the output of a node that failed. */
  #unlessFailed(node: Node): string[] {
    const exposed = [...node.reads].filter(
      (read) =>
        this.mayFail.has(read) &&
        (this.survivorsOf(read).has(node) || !this.descendantsOf(read).includes(node)),
    );
    if (exposed.length > 0)
      node.fields.differs(
        'trigger_rule',
        `It is skipped if ${listed(exposed)} failed, where Archon would fail it.`,
      );
    return exposed.map((read) => isNot(read, 'failed'));
  }
}
