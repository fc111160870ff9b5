// One root's whole record as lines of JSON: an archive, or an audit export. It can be checked with nothing else.

import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Event } from '../../core/events.ts';
import type { Observer } from '../../core/evolve/index.ts';
import { genesis, link } from '../../store/chain.ts';
import type { JournalRow, RootRow, Store } from '../../store/store.ts';
import { entriesOf, Journal, rowsAfter } from '../journal.ts';
import { materialKey } from '../material.ts';
import { Plans } from '../plans.ts';

const RECORD_FORMAT = 'praxis-audit/1';

const head = { seq: z.int(), hash: z.string() };
const opening = z.strictObject({ format: z.literal(RECORD_FORMAT), workOrderId: z.string() });
const part = z.union([
  z.strictObject({ ...head, body: z.string() }),
  z.strictObject({ document: z.string(), body: z.string() }),
  z.strictObject({ file: z.string(), base64: z.base64() }),
  z.strictObject({ end: z.strictObject(head) }),
]);

export type Head = Pick<JournalRow, 'seq' | 'hash'>;
export type FilePart = Extract<z.infer<typeof part>, { file: string }>;

/** Its message says where. */
export class DamagedRecord extends Error {}

/** The keys of the plans, pinned files and shown material that an event names. */
export function documentsOf(rootId: string, event: Event): string[] {
  if (event.type === 'human.decided') return [materialKey(event.materialDigest, rootId)];
  const pinned = event.type === 'run.started' ? event.source : event.type === 'change.proposed' && event;
  return pinned ? [pinned.planDigest, pinned.definitionDigest] : [];
}

/** A stored journal, checked against its chain. */
export async function* soundRows(store: Store, { no, id, seq }: RootRow): AsyncGenerator<JournalRow> {
  let last: Head = { seq: 0, hash: genesis(id) };
  for await (const row of rowsAfter(store, no, 0)) {
    requireNext(last, row);
    last = row;
    yield row;
  }
  if (last.seq < seq) throw new DamagedRecord(`Row ${last.seq + 1} of the journal is missing.`);
}

function requireNext(last: Head, row: JournalRow): void {
  if (row.seq !== last.seq + 1 || row.hash !== link(last.hash, row.seq, row.body))
    throw new DamagedRecord(`Row ${last.seq + 1} of the journal is missing or altered.`);
}

/** A document comes before the first row that names it. `files` is asked for after the last row. */
export async function* linesOf(
  store: Store,
  root: RootRow,
  files?: () => AsyncIterable<FilePart>,
): AsyncGenerator<string> {
  const { id } = root;
  yield JSON.stringify({ format: RECORD_FORMAT, workOrderId: id });
  const written = new Set<string>();
  let end: Head | undefined;
  for await (const row of soundRows(store, root)) {
    for (const key of entriesOf(row).flatMap(([, event]) => documentsOf(id, event))) {
      const body = written.has(key) ? undefined : await store.document(key);
      written.add(key);
      if (body !== undefined) yield JSON.stringify({ document: key, body });
    }
    end = { seq: row.seq, hash: row.hash };
    yield JSON.stringify({ ...end, body: row.body });
  }
  for await (const file of files?.() ?? []) yield JSON.stringify(file);
  yield JSON.stringify({ end });
}

export interface Reading {
  /** The number that the rows are given. */
  root: number;
  observer: Observer;
  row?(row: JournalRow): void;
  file?(part: FilePart): void;
}

export interface ReadRecord {
  journal: Journal;
  head: Head;
  documents: Map<string, string>;
}

function parsed<Value>(schema: z.ZodType<Value>, line: string, problem: string): Value {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    throw new DamagedRecord(problem);
  }
}

/** Checks every digest and the chain, and replays the rows. */
export async function readRecord(lines: AsyncIterable<string>, reading: Reading): Promise<ReadRecord> {
  const documents = new Map<string, string>();
  const plans = new Plans({ document: async (key) => documents.get(key) });
  let journal: Journal | undefined;
  let last: Head = { seq: 0, hash: '' };
  let isWhole = false;
  let number = 0;
  for await (const line of lines) {
    number++;
    if (!journal) {
      const { workOrderId } = parsed(opening, line, `It does not begin as ${RECORD_FORMAT} does.`);
      journal = new Journal(reading.root, workOrderId);
      last = { seq: 0, hash: genesis(workOrderId) };
      continue;
    }
    if (isWhole) throw new DamagedRecord(`Line ${number} comes after its end.`);
    const found = parsed(part, line, `Line ${number} is malformed.`);
    if ('file' in found) reading.file?.(found);
    else if ('document' in found) {
      if (hash('sha256', found.body) !== found.document.split('/').at(-1))
        throw new DamagedRecord(`The document in line ${number} is altered.`);
      documents.set(found.document, found.body);
    } else if ('end' in found) {
      isWhole = last.seq > 0 && found.end.seq === last.seq && found.end.hash === last.hash;
      if (!isWhole) throw new DamagedRecord(`Row ${last.seq + 1} of the journal is missing.`);
    } else {
      const row = { ...found, root: reading.root };
      requireNext(last, row);
      await replay(journal, row, documents, plans, reading);
      last = { seq: row.seq, hash: row.hash };
    }
  }
  if (!journal || !isWhole) throw new DamagedRecord(`It is cut off after row ${last.seq} of the journal.`);
  return { journal, head: last, documents };
}

async function replay(
  journal: Journal,
  row: JournalRow,
  documents: Map<string, string>,
  plans: Plans,
  reading: Reading,
): Promise<void> {
  try {
    const named = entriesOf(row).flatMap(([, event]) => documentsOf(journal.tree.id, event));
    const missing = named.find((key) => !documents.has(key));
    if (missing) throw new Error(`the document ${missing} is missing.`);
    await journal.replay(row, plans, reading.observer);
  } catch (error) {
    throw new DamagedRecord(`Row ${row.seq} of the journal cannot be replayed: ${(error as Error).message}`);
  }
  reading.row?.(row);
}
