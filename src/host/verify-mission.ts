// Reads an imported mission's original bytes again, and compares all that is stored with what they give.

import { hash } from 'node:crypto';
import { originalOf, writeMission } from '../engine/missions/rows.ts';
import { viewOf } from '../engine/order-rows.ts';
import { emptyBatch, type RootRow, type Store } from '../store/store.ts';

export async function missionProblems(store: Store, { no, id }: RootRow): Promise<string[]> {
  const row = await store.order(id);
  const imported = row && viewOf(row).imported;
  if (!imported) return ['The stored view of the imported mission is missing.'];
  const original = await originalOf(store, no);
  if (hash('sha256', original) !== imported.original.sha256)
    return ['Its original bytes are missing or altered.'];
  const { readMission } = await import('../import/finite-v1/read.ts');
  const expected = emptyBatch();
  writeMission(expected, no, original, readMission(original), imported);
  const problems =
    row.open || expected.orders.get(id)?.view !== row.view
      ? ['Its stored view differs from its original bytes.']
      : [];
  for (const [key, body] of expected.documents)
    if ((await store.document(key)) !== body)
      problems.push(`The document ${key} differs from its original bytes.`);
  return problems;
}
