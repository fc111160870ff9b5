// Makes the next plan of a live run: from an edited file, from another agent's name, or from an agent's steps.

import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';
import type { Candidate } from '../core/commands/changes.ts';
import type { Node, Run, Source } from '../core/state.ts';
import { isEngineStep } from '../core/tree.ts';
import type { CommandOf } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import { outlineOf } from '../workflow/change/outline.ts';
import { withSlotsOf } from '../workflow/change/slots.ts';
import { compile } from '../workflow/compile.ts';
import { isMap } from '../workflow/json.ts';
import type { Definition, Step } from '../workflow/plan.ts';
import { isWithin, withoutIndices } from '../workflow/step-path.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { pinPlan, type PinnedPlan } from './plans.ts';

const MAX_DIFF_CHARACTERS = 256 * 1024;
/** In lines. Past it, finding the shortest diff would take the coordinator too long. */
const MAX_EDIT_LENGTH = 4000;

type Written = Record<string, Json>;

export interface Drafted {
  candidate: Candidate;
  pinned: PinnedPlan;
}

/** The entry goes by one name, so that renaming the file is no change. */
export function textsOf({ entry, workflows, files }: Definition): Map<string, string> {
  const documents = Object.entries(workflows).map(([name, document]): [string, string] => [
    name === entry ? 'workflow' : name,
    stringify(document, { lineWidth: 0, aliasDuplicateObjects: false }),
  ]);
  return new Map([...documents, ...Object.entries(files)]);
}

function diffOf(base: Definition, next: Definition): string {
  const [before, after] = [textsOf(base), textsOf(next)];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => before.get(name) !== after.get(name),
  );
  const patches = changed.map((name) => {
    const patch = createTwoFilesPatch(
      `a/${name}`,
      `b/${name}`,
      before.get(name) ?? '',
      after.get(name) ?? '',
      undefined,
      undefined,
      { context: 3, maxEditLength: MAX_EDIT_LENGTH },
    );
    return patch?.replace(/^=+\n/, '') ?? `${name} differs in too many lines to show.\n`;
  });
  const diff = patches.join('');
  return diff.length > MAX_DIFF_CHARACTERS
    ? `${diff.slice(0, MAX_DIFF_CHARACTERS)}\nThe rest is too long to show.`
    : diff;
}

/** The command that follows a challenge brings the same files. */
const latestDrafts = new WeakMap<Source, { request: string; drafted: Drafted }>();

export function draft(
  { source, revision, workflow, number }: Run,
  base: Definition,
  next: Definition,
  folder = source.origin.folder,
): Drafted {
  const request = JSON.stringify([folder, next]);
  const known = latestDrafts.get(source);
  if (known?.request === request) return known.drafted;
  const compiled = compile(next);
  // A name that only came from the file's own name stays.
  if (!('name' in (next.workflows[next.entry] as Written))) compiled.workflow.name = workflow.name;
  const pinned = pinPlan(withSlotsOf(source.plan, compiled, number, revision.number + 1), next);
  const { plan, planDigest, definitionDigest } = pinned;
  const candidate = {
    plan,
    planDigest,
    definitionDigest,
    basePlanDigest: source.planDigest,
    folder,
    diff: diffOf(base, next),
  };
  latestDrafts.set(source, { request, drafted: { pinned, candidate } });
  return { pinned, candidate };
}

/** A copy in which no two places share an object, as YAML anchors would have them do. */
function editable(definition: Definition): Definition {
  return JSON.parse(JSON.stringify(definition)) as Definition;
}

/** The written step at a path, or the workflow itself at `''`. */
function writtenAt({ entry, workflows }: Definition, path: string): Written {
  return path
    .split('.')
    .filter(Boolean)
    .reduce((at, id) => (at.steps as Written)[id] as Written, workflows[entry] as Written);
}

/** A step that names no `needs` comes after its proposer. */
export function withSteps(base: Definition, proposer: Node, steps: Written): Definition {
  if (proposer.run.order.owner)
    throw new PraxisError('WRONG_STATE', 'A step of a child workflow cannot propose a change.');
  const next = editable(base);
  const siblings = writtenAt(next, withoutIndices(proposer.parent!.path)).steps as Written;
  for (const [id, step] of Object.entries(steps)) {
    if (id in siblings)
      throw new PraxisError('INVALID_INPUT', `There is a step ${id} already. Choose another id.`);
    siblings[id] = isMap(step) ? { needs: proposer.step.id, ...step } : step;
  }
  return next;
}

function writtenAgents(steps: ReadonlyMap<string, Step>): string[] {
  return [...steps].filter(([, step]) => step.kind === 'agent' && !isEngineStep(step)).map(([path]) => path);
}

/** The agent steps at or in `step`, or all of them, that have an occurrence still to finish. */
export function unfinishedAgents(run: Run, nodes: Map<string, Node>, step: string | undefined): string[] {
  const { steps } = outlineOf(run.workflow);
  const named = step === undefined ? undefined : withoutIndices(step);
  if (named !== undefined && !steps.has(named))
    throw new PraxisError(
      'NOT_FOUND',
      `There is no step ${step}, unless in a child, which "praxis change" can edit.`,
    );
  const hasEnded = (path: string): boolean =>
    path.split('.').some((_, at, ids) => nodes.get(ids.slice(0, at + 1).join('.'))?.phase === 'ended');
  const paths = writtenAgents(steps).filter(
    (path) => (named === undefined || isWithin(path, named)) && !hasEnded(path),
  );
  if (paths.length > 0) return paths;
  throw new PraxisError(
    'WRONG_STATE',
    `${step ?? 'The run'} has no agent step left to run. To redo a finished one, edit the file and use "praxis change".`,
  );
}

/** A conversation cannot pass from one agent to another, so `continue` goes where the two no longer match. */
export function withAgent(
  base: Definition,
  run: Run,
  paths: string[],
  { agent, model }: CommandOf<'replace'>,
): Definition {
  const next = editable(base);
  const agents = writtenAgents(outlineOf(run.workflow).steps);
  for (const path of paths) {
    const step = writtenAt(next, path);
    if (step.agent !== agent) delete step.model;
    Object.assign(step, { agent }, model === undefined ? {} : { model });
  }
  for (const path of agents) {
    const step = writtenAt(next, path);
    if (typeof step.continue !== 'string') continue;
    const source = step.continue.split('.').at(-1);
    const sources = agents.filter((other) => other.split('.').at(-1) === source);
    if (sources.some((other) => writtenAt(next, other).agent !== step.agent)) delete step.continue;
  }
  return next;
}
