// Where a run's things are on disk.

import { join } from 'node:path';
import type { RunFolders } from '../core/facts.ts';
import { rootIdOf } from '../core/names.ts';
import type { Run, Tree, Workspace } from '../core/state.ts';
import { lineage } from '../core/tree.ts';
import type { Place } from '../protocol/executor.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { inputsFolder, sharedFolder } from '../protocol/run-folder.ts';
import { partsOf } from '../workflow/step-path.ts';

const places = new WeakMap<Run, WeakMap<Workspace, Place>>();
const folders = new WeakMap<Run, RunFolders>();

export function runFolder(home: HomeLayout, run: Run): string {
  return join(home.runs, [run.source.name, ...partsOf(run.root.path)].join('.'));
}

export function foldersOf(home: HomeLayout, run: Run): RunFolders {
  let found = folders.get(run);
  if (!found) {
    const folder = runFolder(home, run);
    folders.set(run, (found = { inputs: inputsFolder(folder), shared: sharedFolder(folder) }));
  }
  return found;
}

export function logFile(home: HomeLayout, attemptId: string): string {
  return `${home.logs}/${rootIdOf(attemptId)}/${attemptId}.log`;
}

export function workspacePath(home: HomeLayout, run: Run, { clone }: Pick<Workspace, 'clone'>): string {
  return clone ? join(home.workspaces, clone.name) : run.source.origin.cwd;
}

/** The same object for as long as nothing in it changes, so that the pool can recognise it. */
export function placeOf(home: HomeLayout, tree: Tree, run: Run, workspace: Workspace): Place {
  const { plan, origin } = run.source;
  const confined = plan.confined && !tree.unconfined;
  let ofRun = places.get(run);
  if (!ofRun) places.set(run, (ofRun = new WeakMap()));
  const known = ofRun.get(workspace);
  if (
    known?.confined === confined &&
    known.modules === plan.modules &&
    (known.workspace.type === 'directory' || known.workspace.base)
  )
    return known;
  const { clone, base } = workspace;
  const path = workspacePath(home, run, workspace);
  const place: Place = {
    workspace: clone
      ? { type: 'branch', path, repository: origin.repository!, branch: clone.branch, base }
      : { type: 'directory', path },
    folder: runFolder(home, run),
    env: origin.env,
    confined,
    protect: [...new Set(lineage(run.root).flatMap((node) => node.run.workflow.protect))],
    moduleFolder: origin.folder,
    modules: plan.modules,
    modulesDigest: plan.modulesDigest,
  };
  ofRun.set(workspace, place);
  return place;
}
