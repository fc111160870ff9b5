// A made-up format before the present one, in which a table and a column have other names.

import type { Migrations } from '../../src/store/format.ts';
import { FORMAT_VERSION } from '../../src/store/sqlite-schema.ts';
import type { Rows } from '../../src/store/tables.ts';

export const OLDER = FORMAT_VERSION - 1;

export const TO_OLDER =
  'ALTER TABLE receipts RENAME TO answers; ALTER TABLE journal RENAME COLUMN body TO events';

export async function* fromOlder(rows: Rows): Rows {
  for await (const [table, { events, ...values }] of rows) {
    if (table === 'journal') yield [table, { ...values, body: events! }];
    else yield [table === 'answers' ? 'receipts' : table, values];
  }
}

export const FROM_OLDER: Migrations = { [OLDER]: fromOlder };
