// What is known at one place in a workflow while it is compiled.

import type { Permissions } from '../plan.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import type { WrittenPermissions, WrittenStep } from './format.ts';
import type { Graph } from './graph.ts';
import type { Source, Sources } from './sources.ts';

/** Shared by the whole tree of workflows. */
export interface Build {
  sources: Sources;
  confined: boolean;
  needsRepository: boolean;
  credentials: Set<string>;
  modules: Map<string, string>;
  /** For each called module, the digest of it and of all that it imports. */
  moduleDigests: Map<string, string>;
}

/** The union of some steps' permissions. */
export interface Reach {
  access: Set<Permissions['access']>;
  network: Set<string | true>;
  secrets: Set<string>;
  read: Set<string>;
  write: Set<string>;
}

/** One of the branches around a place. */
export interface Frame {
  graph: Graph;
  kind: 'branch' | 'loop' | 'each';
  /** The step of this branch that holds the place, or the moment at which the branch's own keys are read. */
  at: number | 'start' | 'end';
  parent: Frame | undefined;
}

export interface Scope {
  build: Build;
  source: Source;
  /** Of this workflow and of each one around it. */
  reaches: Reach[];
  frame: Frame | undefined;
  defaults: WrittenPermissions;
  inClone: boolean;
  /** In `changes.auto`, the one place with a `proposal`. */
  inChangeRule?: true;
}

export function framesOf(scope: Scope): Frame[] {
  const frames: Frame[] = [];
  for (let frame = scope.frame; frame; frame = frame.parent) frames.push(frame);
  return frames;
}

/** Finds the nearest step with this id, which must have ended by the time that the place is reached. */
export function findAncestor(
  id: string,
  scope: Scope,
  report: (message: string) => void,
): WrittenStep | undefined {
  const frames = framesOf(scope);
  const frame = frames.find(({ graph }) => graph.positions.has(id));
  if (!frame) {
    const ids = frames.flatMap(({ graph, at }) =>
      graph.ids.filter((_, position) => at !== 'start' && at !== position),
    );
    const remedy = advise(id, ids, 'Name a step that this one needs.');
    report(`No step ${quote(id)} can be read from here. ${remedy}`);
    return undefined;
  }
  const { graph, at, kind } = frame;
  const inLoop = kind === 'loop' ? ` For the pass before, use ${quote(`previous.${id}`)}.` : '';
  if (at === 'start')
    report(`${quote(id)} has not run when its workspace is made. Use a step outside the branch.`);
  else if (at !== 'end') {
    const reader = graph.ids[at]!;
    graph.claimAncestor(graph.positions.get(id)!, at, () =>
      report(
        reader === id
          ? `${quote(id)} has no result until it has ended. Name a step that it needs.${inLoop}`
          : `${quote(id)} may not have ended when ${quote(reader)} starts. Add it to the \`needs\` of ${quote(reader)}.${inLoop}`,
      ),
    );
  }
  return graph.steps.get(id);
}

/** Whether `inputs.NAME`, or `steps.NAME` and its like, names something. */
export function isDeclared(variable: string, name: string, scope: Scope): boolean {
  return variable === 'inputs'
    ? Object.hasOwn(scope.source.written.inputs ?? {}, name)
    : framesOf(scope).some(({ graph }) => graph.positions.has(name));
}
