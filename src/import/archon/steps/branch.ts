// The nodes of one graph, as the steps of one branch.

import { convertCondition } from '../conditions.ts';
import { inheritances, type Inheritance } from '../conversations.ts';
import type { Conversion, Draft } from '../conversion.ts';
import { sinksOf, type Graph, type Include, type Node } from '../graph.ts';
import { Ordering, ruleConditions, statusesOf } from '../ordering.ts';
import { Reader } from '../references.ts';
import { convertAgent } from './agents.ts';
import { convertChild } from './children.ts';
import { convertBash, convertScript } from './commands.ts';
import { convertGroup, convertLoop } from './loops.ts';
import { convertApproval, convertCancel, convertWait, failingStep } from './waits.ts';

export interface Branch {
  steps: Record<string, Draft>;
  /** The step that fails the branch at its end, if a node has failed and others have gone on. */
  verdict?: string;
}

export function convertGraph(conversion: Conversion, graph: Graph): Branch {
  const ordering = new Ordering(graph);
  const inherited = inheritances(graph);
  const drafts = new Map<Node, Draft>();
  for (const node of graph.layers.flat()) {
    const work = convertNode(conversion, node, ordering, inherited.get(node));
    const { needs, ...start } = ordering.place(node, conditionsOf(conversion, node, ordering));
    const goesOn = ordering.mayFail.has(node);
    if (goesOn)
      node.fields.differs('failure', 'The run goes on past its failure, as in Archon, and fails at the end.');
    describeLeftovers(node);
    const onFailure = goesOn ? 'continue' : undefined;
    drafts.set(node, { '#': node.written.description, needs, ...start, onFailure, ...work });
  }
  const steps = Object.fromEntries(graph.nodes.map((node) => [node.id, drafts.get(node) ?? {}]));
  if (ordering.mayFail.size === 0) return { steps };

  const verdict = conversion.ids.take('verdict');
  steps[verdict] = {
    '#': 'Later steps go on past the failure of these, but it still fails the whole.',
    needs: sinksOf(graph.nodes).map(({ id }) => id),
    join: 'always',
    if: `'failed' in ${statusesOf([...ordering.mayFail])}`,
    ...failingStep('An earlier step has failed.'),
  };
  return { steps, verdict };
}

function convertNode(conversion: Conversion, node: Node, ordering: Ordering, inherited?: Inheritance): Draft {
  switch (node.kind) {
    case 'prompt':
    case 'command':
      return convertAgent(conversion, node, ordering, inherited);
    case 'bash':
      return convertBash(conversion, node, ordering);
    case 'script':
      return convertScript(conversion, node);
    case 'loop':
      return convertLoop(conversion, node);
    case 'loop_group': {
      const { steps, verdict } = convertGraph(conversion, node.body!);
      return convertGroup(conversion, node, steps, verdict);
    }
    case 'approval':
      return convertApproval(conversion, node);
    case 'cancel':
      return convertCancel(conversion, node);
    case 'wait':
      return convertWait(conversion, node);
    case 'workflow':
      return convertChild(conversion, node);
  }
}

/** An include that is skipped takes all of its nodes along, even one that runs however its own needs ended. */
function conditionsOf(conversion: Conversion, node: Node, ordering: Ordering): string[] {
  const whenOf = (at: Node | Include): string[] =>
    at.written.when ? [convertCondition(at.written.when, new Reader(conversion, node, 'when', at))] : [];
  const around = node.rule === 'all_done' ? node.inside : [];
  return [
    ...around
      .toReversed()
      .flatMap((include) => [
        ...ruleConditions(include.written.trigger_rule ?? 'all_success', include.deps, ordering.mayFail),
        ...whenOf(include),
      ]),
    ...node.enters.toReversed().flatMap(whenOf),
    ...whenOf(node),
  ];
}

function describeLeftovers({ fields }: Node): void {
  fields.changed('description', 'It is a comment.');
  fields.changed('output_type', "Every step's output is kept, with no label.");
  fields.refused(
    'always_run',
    'A finished step is never run again when a run goes on. `praxis rerun` starts anew.',
  );
}
