// What a human is shown: the core's review, with the diffs that it calls for.

import type { Review } from '../core/commands/ruling.ts';
import type { Run, Tree, Workspace } from '../core/state.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { DiffView, Material } from '../protocol/views.ts';
import type { TreeState } from '../workflow/vocabulary.ts';
import { placeOf } from './places.ts';
import type { Ports } from './ports.ts';

export interface Shown {
  review: Review;
  material: Material;
  /** The state of the deciding step's own workspace, if that is in git. */
  seen?: TreeState;
}

export async function diffOf(
  ports: Ports,
  tree: Tree,
  run: Run,
  workspace: Workspace,
): Promise<DiffView | undefined> {
  const place = placeOf(ports.home, tree, run, workspace);
  const inspection = await ports.executor.inspect(place).catch((error: Error) => {
    if (error instanceof PraxisError) throw error;
    throw new PraxisError(
      'WRONG_STATE',
      `The workspace ${place.workspace.path} cannot be read: ${error.message}`,
    );
  });
  return inspection && { ...inspection, branch: workspace.clone?.branch };
}

export async function show(ports: Ports, tree: Tree, review: Review): Promise<Shown> {
  const { title, subject, step, sections, notes, repeats = [], repeatsIfApproved, schema } = review;
  const diffs: (DiffView | undefined)[] = [];
  for (const { node, workspace } of review.diffs ?? [])
    diffs.push(await diffOf(ports, tree, node.run, workspace));
  const material = {
    title,
    subject,
    step,
    sections,
    diffs: diffs.filter((diff) => diff !== undefined),
    notes,
    repeats,
    repeatsIfApproved,
    schema,
  };
  const own = diffs[0];
  return { review, material, seen: own && { tree: own.tree, commit: own.commit } };
}

export function enrolmentMaterial(name: string, present: string | undefined): Material {
  const text = present
    ? `This replaces the passphrase of ${present}, which you need in order to do so.`
    : 'Gates, limits and other decisions will ask for this passphrase. Agents never see it. It cannot be recovered.';
  return {
    title: `Enrol ${name} as the owner?`,
    subject: 'enroll',
    sections: [{ heading: 'Passphrase', text }],
    diffs: [],
    repeats: [],
  };
}
