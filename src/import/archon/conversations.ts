// Whose conversation a node goes on with. In Archon, one that is alone in its layer takes over the last, unless told not to.

import { findNode, type Graph, type Node } from './graph.ts';

export interface Inheritance {
  from: Node;
  /** From the pass before, of the loop that both are in. */
  isLastPass?: boolean;
}

const converses = ({ kind }: Node): boolean => kind === 'prompt' || kind === 'command' || kind === 'loop';

export function inheritances({ layers, owner }: Graph): Map<Node, Inheritance> {
  const found = new Map<Node, Inheritance>();
  const end = layers.findLast((layer) => layer.length > 1 || converses(layer[0]!));
  const keepsLast = owner && !owner.written.loop_group!.fresh_context && end?.length === 1;
  let last: Inheritance | undefined = keepsLast ? { from: end[0]!, isLastPass: true } : undefined;
  for (const layer of layers) {
    if (layer.length > 1) last = undefined;
    for (const node of layer.filter(converses)) {
      const inherited = node.kind === 'loop' ? undefined : inheritanceOf(node, last);
      if (inherited) found.set(node, inherited);
      if (layer.length === 1) last = { from: node };
    }
  }
  return found;
}

function inheritanceOf(node: Node, last: Inheritance | undefined): Inheritance | undefined {
  const { context } = node.written;
  node.fields.carried('context');
  if (typeof context !== 'object')
    return context === 'fresh' || (node.enters.length > 0 && context !== 'shared') ? undefined : last;
  const from = findNode(node.scope, context.resume);
  if (from && converses(from) && from.graph === node.graph && from.layer < node.layer) return { from };
  return node.fields.block('context', '`resume` must name an earlier node that has a conversation.');
}
