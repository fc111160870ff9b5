// How an imported mission is stored: a root with no journal, a view, and documents for its bytes and its history.
// Its id is anyone's text, so no key or path is made of it.

import { hash } from 'node:crypto';
import {
  UNAVAILABLE,
  type Imported,
  type MissionEntry,
  type MissionRecord,
} from '../../protocol/missions.ts';
import type { WorkOrderView } from '../../protocol/views.ts';
import type { Batch, Store } from '../../store/store.ts';

export const ENTRIES_PER_DOCUMENT = 500;

const SETTING = 'imported:';
const LACKING = [
  'contract revision',
  'parent work order',
  'handoff deliveries',
  'disposition',
  'steps and outputs',
  'cost in dollars',
  'tokens',
  'active and elapsed time',
];

export type Import = Pick<Imported, 'importedAt' | 'importedBy'>;

const originalKey = (root: number): string => `original:${root}`;
const historyKey = (root: number, part: number): string => `history:${root}:${part}`;

function viewOf({ mission, history }: MissionRecord, { importedAt, importedBy }: Import): WorkOrderView {
  const unknown = { spent: UNAVAILABLE, reserved: UNAVAILABLE };
  return {
    workOrderId: mission.missionId,
    name: `finite-v1 ${mission.contractId}`,
    startedBy: `import:${importedBy}`,
    state: 'CLOSED',
    disposition: null,
    contract: { contractId: mission.contractId, revision: null, digest: mission.contractDigest },
    run: {
      runId: mission.runs.at(-1)?.runId ?? UNAVAILABLE,
      state: 'IMPORTED',
      segmentId: UNAVAILABLE,
      planDigest: UNAVAILABLE,
      revision: null,
    },
    settled: true,
    gates: [],
    holds: [],
    usage: {
      cost: unknown,
      tokens: unknown,
      attempts: { spent: String(mission.attempts), reserved: '0' },
      active: unknown,
      elapsed: unknown,
    },
    output: null,
    source: UNAVAILABLE,
    confined: false,
    credentials: [],
    imported: { profile: 'finite-v1', ...mission, importedAt, importedBy, unavailable: LACKING },
    createdAt: history[0]?.at ?? importedAt,
  };
}

export function writeMission(
  batch: Batch,
  root: number,
  original: Buffer,
  record: MissionRecord,
  how: Import,
): void {
  const id = record.mission.missionId;
  const view = JSON.stringify(viewOf(record, how));
  batch.roots.push({ no: root, id, seq: 0, busy: false, dueAt: null });
  batch.orders.set(id, { id, root, key: '', path: '', open: false, inbox: false, schedule: false, view });
  batch.settings.set(SETTING + hash('sha256', id), JSON.stringify(id));
  batch.documents.set(originalKey(root), original.toString('base64'));
  for (let at = 0; at < record.history.length; at += ENTRIES_PER_DOCUMENT) {
    const part = record.history.slice(at, at + ENTRIES_PER_DOCUMENT);
    batch.documents.set(historyKey(root, at / ENTRIES_PER_DOCUMENT), JSON.stringify(part));
  }
}

export async function missionIds(store: Store): Promise<Set<string>> {
  return new Set((await store.settings(SETTING)).map((value) => JSON.parse(value) as string));
}

export async function originalOf(store: Store, root: number): Promise<Buffer> {
  return Buffer.from((await store.document(originalKey(root))) ?? '', 'base64');
}

export async function historyPart(store: Store, root: number, part: number): Promise<MissionEntry[]> {
  return JSON.parse((await store.document(historyKey(root, part))) ?? '[]') as MissionEntry[];
}
