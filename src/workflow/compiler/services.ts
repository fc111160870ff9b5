// `serves`: a command whose background processes are kept for some of the steps after it.

import type { Step } from '../plan.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import type { Graph } from './graph.ts';
import type { Site } from './site.ts';

/** Marks the served ones among a branch's written steps. */
export function linkServices(steps: Step[], graph: Graph, branchSite: Site): void {
  for (const [position, server] of steps.entries()) {
    if (server.kind !== 'run' || !server.serves) continue;
    const site = branchSite.at('steps', server.id, 'serves');
    if (server.serves.length === 0) site.report('`serves` names no step. Name one, or remove the key.');
    if (server.maxCost)
      site.report(
        'A server may be started again with no reservation, so it cannot have `maxCost`. Do the paid work in a step of its own.',
      );
    for (const id of server.serves) {
      const served = graph.positions.get(id);
      if (served === undefined || served === position) {
        const siblings = graph.ids.filter((other) => other !== server.id);
        const remedy = advise(id, siblings, 'Name a step that needs this one.');
        site.report(`${quote(id)} is not a sibling of this step. ${remedy}`);
        continue;
      }
      graph.claimAncestor(position, served, () =>
        site.report(`${quote(id)} could start first. Add ${quote(server.id)} to its \`needs\`.`),
      );
      (steps[served]!.servedBy ??= []).push(server.id);
    }
  }
}
