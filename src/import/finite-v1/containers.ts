// The two forms that a mission comes in: its SQLite journal, and its audit export.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import { PraxisError } from '../../protocol/errors.ts';
import { damaged, exportRow, parse, parseExport } from './json.ts';

const SQLITE_MAGIC = Buffer.from('SQLite format 3\0');

export interface Row {
  /** Names it in a refusal. */
  where: string;
  value: unknown;
  /** Only a journal has them. */
  links?: { previous: unknown; digest: unknown };
}

export interface Container {
  form: 'journal' | 'export';
  contract: unknown;
  events: Row[];
  diagnostics: Row[];
  /** Only an export has one. */
  seal?: { digest: string; of: object };
}

const auditExport = z.strictObject({
  profile: z.literal('finite-v1'),
  contract: z.unknown(),
  events: z.array(z.unknown()),
  diagnostics: z.array(z.unknown()),
  digest: z.string(),
});

function foreign(problem: string): PraxisError {
  return new PraxisError(
    'INVALID_INPUT',
    `${problem} Give a finite-v1 mission's SQLite journal or audit export.`,
  );
}

export function containerOf(bytes: Buffer): Container {
  return bytes.subarray(0, SQLITE_MAGIC.length).equals(SQLITE_MAGIC) ? fromJournal(bytes) : fromExport(bytes);
}

/** Windows PowerShell saves what it redirects as UTF-16. */
function textOf(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw foreign('The file is neither an SQLite database nor text.');
  }
}

function fromExport(bytes: Buffer): Container {
  const text = textOf(bytes);
  if (!text.trimStart().startsWith('{'))
    throw foreign(
      text.trim() ? 'The file is neither an SQLite database nor a JSON object.' : 'The file is empty.',
    );
  const { data } = auditExport.safeParse(parseExport(text));
  if (!data)
    throw foreign(
      'The file does not have exactly profile "finite-v1", contract, events, diagnostics and digest.',
    );
  const { digest, ...of } = data;
  const rows = (name: 'events' | 'diagnostics'): Row[] =>
    of[name].map((value, index) => ({ where: exportRow(name, index + 1), value }));
  return {
    form: 'export',
    contract: of.contract,
    events: rows('events'),
    diagnostics: rows('diagnostics'),
    seal: { digest, of },
  };
}

/** It reads a copy, so that SQLite leaves nothing beside the original. */
function fromJournal(bytes: Buffer): Container {
  const folder = mkdtempSync(join(tmpdir(), 'praxis-import-'));
  try {
    const file = join(folder, 'mission.db');
    writeFileSync(file, bytes);
    using database = new DatabaseSync(file, { readOnly: true });
    return tablesOf(database);
  } catch (error) {
    throw error instanceof PraxisError
      ? error
      : damaged('The journal', `cannot be read (${(error as Error).message})`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function tablesOf(database: DatabaseSync): Container {
  const listed = database.prepare("SELECT name FROM pragma_table_list WHERE type = 'table'").all();
  const tables = new Set(listed.map(({ name }) => name));
  if (tables.has('handoff_journal')) throw foreign('The file is a handoff-v1 store.');
  const missing = ['mission', 'journal', 'diagnostics'].find((name) => !tables.has(name));
  if (missing) throw foreign(`The database has no table "${missing}".`);
  const missions = database.prepare('SELECT contract FROM mission LIMIT 2').all();
  if (missions.length !== 1) throw damaged('The table "mission"', 'does not have exactly one row');

  function rows(table: string, column: string): Row[] {
    const found: Row[] = [];
    const next = (): string => `Row ${found.length + 1} of the table "${table}"`;
    const select = `SELECT seq, ${column} AS body, previous, digest FROM ${table} ORDER BY seq`;
    try {
      for (const { seq, body, previous, digest } of database.prepare(select).iterate()) {
        if (Number(seq) !== found.length + 1) throw damaged(next(), 'is missing');
        found.push({ where: next(), value: parse(String(body), next()), links: { previous, digest } });
      }
    } catch (error) {
      throw error instanceof PraxisError
        ? error
        : damaged(next(), `cannot be read (${(error as Error).message})`);
    }
    return found;
  }

  return {
    form: 'journal',
    contract: parse(String(missions[0]!.contract), 'The contract'),
    events: rows('journal', 'event'),
    diagnostics: rows('diagnostics', 'record'),
  };
}
