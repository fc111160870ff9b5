// The commit thread. It answers once when it is ready and once for each batch, and ends on `null`.

import { DatabaseSync } from 'node:sqlite';
import { parentPort, workerData } from 'node:worker_threads';
import { commitOn } from './sqlite-commit.ts';
import { BUSY_TIMEOUT_MS, Connection, DURABILITY } from './sqlite-connection.ts';
import type { Reply } from './sqlite-thread.ts';
import { Fenced, type Batch } from './store.ts';

const { file, epoch } = workerData as { file: string; epoch: number };
const port = parentPort!;
const sql = new Connection(new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS }));
sql.database.exec(DURABILITY);

function commit(batch: Batch): Reply {
  try {
    commitOn(sql, epoch, batch);
    return {};
  } catch (error) {
    return error instanceof Fenced ? { fenced: true } : { error: error as Error };
  }
}

port.on('message', (batch: Batch | null) => {
  if (batch) return port.postMessage(commit(batch));
  sql.database.close();
  port.close();
});
port.postMessage({});
