// What a human is shown: the core's review, with the diffs that it calls for.

import { hash } from 'node:crypto';
import type { Review } from '../core/commands/ruling.ts';
import { rootIdOf } from '../core/names.ts';
import type { Run, Tree, Workspace } from '../core/state.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { QueryOf } from '../protocol/queries.ts';
import type { DiffView, Material } from '../protocol/views.ts';
import type { Batch, Store } from '../store/store.ts';
import type { TreeState } from '../workflow/vocabulary.ts';
import { textsOf } from './candidates.ts';
import type { Coordinator } from './coordinator.ts';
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

export async function show(
  { ports, plans, commits }: Coordinator,
  tree: Tree,
  review: Review,
): Promise<Shown> {
  const {
    title,
    subject,
    step,
    notes,
    repeats = [],
    repeatsIfApproved,
    graph,
    schema,
    definitionDigest,
  } = review;
  const files = definitionDigest
    ? textsOf(await commits.confirmed().then(() => plans.definition(definitionDigest)))
    : [];
  const sections = [
    ...review.sections,
    ...Array.from(files, ([name, text]) => ({ heading: `File ${name}`, text, format: 'code' as const })),
  ];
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
    graph,
    schema,
  };
  const own = diffs[review.diffs?.findIndex(({ node, workspace }) => workspace === node.workspace) ?? -1];
  return { review, material, seen: own && { tree: own.tree, commit: own.commit } };
}

/** As it is kept: a file in a diff may hold a secret, and the notes move. */
function recordOf({ diffs, ...material }: Material): string {
  const sealed = diffs.map(({ diff, uncommitted, ...rest }) => ({
    ...rest,
    diff: hash('sha256', diff),
    uncommitted: uncommitted && hash('sha256', uncommitted),
  }));
  return JSON.stringify({ ...material, diffs: sealed, notes: undefined });
}

export const digestOf = (material: Material): string => hash('sha256', recordOf(material));

export function staleMaterial(): PraxisError {
  return new PraxisError(
    'STALE_MATERIAL',
    'What you were shown has changed since. Look at it again, then decide.',
  );
}

/** Under its root, so that leave to read one work order opens no other's. */
export const materialKey = (digest: string, rootId = ''): string => `${rootId}/${digest}`;

/** Returns its digest. */
export function keepMaterial(batch: Batch, material: Material, rootId?: string): string {
  const record = recordOf(material);
  const digest = hash('sha256', record);
  batch.documents.set(materialKey(digest, rootId), record);
  return digest;
}

/** Undefined if it is missing or altered. */
export async function readMaterial(
  store: Store,
  digest: string,
  rootId?: string,
): Promise<Material | undefined> {
  const record = await store.document(materialKey(digest, rootId));
  return record !== undefined && hash('sha256', record) === digest
    ? (JSON.parse(record) as Material)
    : undefined;
}

export async function keptMaterial(
  coordinator: Coordinator,
  { workOrderId, materialDigest }: QueryOf<'material'>,
): Promise<Material> {
  await (workOrderId === undefined ? coordinator.commits.confirmed() : coordinator.row(workOrderId));
  const rootId = workOrderId && rootIdOf(workOrderId);
  const material = await readMaterial(coordinator.ports.store, materialDigest, rootId);
  if (material) return material;
  throw new PraxisError(
    'NOT_FOUND',
    `No decision here was made on the material ${materialDigest}. The history has the digests.`,
  );
}
