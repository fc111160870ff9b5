// Which of a home's files go into a backup.

import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { rootIdOf } from '../../core/names.ts';
import { entriesOf, rowsAfter } from '../../engine/journal.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import type { OrderRow, Store } from '../../store/store.ts';
import { nameOf, type Entry } from './entries.ts';
import type { Filter, Packer } from './pack.ts';

/** In a session's id, and in the name of the file or folder that holds the conversation. */
const CONVERSATION = /(?<=^|\/)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

const ROWS_PER_READ = 1000;

/** None, if there is no such folder. */
export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export async function* openOrders(store: Store): AsyncGenerator<OrderRow> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined;) {
    const rows: OrderRow[] = await store.orders('open', before, ROWS_PER_READ);
    yield* rows;
    before = rows.at(-1)?.root;
  }
}

/** By root, the folders that hold what its steps have written: clones, their records of writes, and shared folders. */
export function workingFolders(home: HomeLayout): Map<string, string[]> {
  const paths = [
    ...namesIn(home.workspaces).map((name) => `workspaces/${name}`),
    ...namesIn(home.writes).map((name) => `writes/${name}`),
    ...namesIn(home.runs).map((name) => `runs/${name}/shared`),
  ];
  return Map.groupBy(paths.map(nameOf), (path) => rootIdOf(path.split('/')[1]!));
}

/**
 * The files that may be read any time after the rows: all but the working folders of the roots in `packed`. What an
 * attempt has for itself is left out: an agent's login is linked there, and no attempt outlives a restore.
 */
export async function* lastingFiles(
  packer: Packer,
  home: HomeLayout,
  store: Store,
  packed: Set<string>,
): AsyncGenerator<Entry> {
  yield* packer.tree('artifacts', (path) => path !== 'artifacts/incoming');
  yield* packer.tree('archive');
  for (const [id, paths] of workingFolders(home))
    if (!packed.has(id) && (await store.root(id))) for (const path of paths) yield* packer.tree(path);
  const logs = new Set(namesIn(home.logs));
  const runs = Map.groupBy(namesIn(home.runs), rootIdOf);
  for (const id of logs.union(runs)) {
    const root = await store.root(id);
    if (!root) continue;
    if (!(await store.order(id))?.open) {
      yield* packer.tree(`logs/${id}`);
      continue;
    }
    const { attempts, maskedAt } = await attemptsOf(store, root.no);
    // The restored run gives the numbers of later attempts out again.
    yield* packer.tree(
      `logs/${id}`,
      (path) => Number(/\.a(\d+)\.log$/.exec(basename(path))?.[1] ?? 0) <= attempts,
    );
    for (const name of runs.get(id) ?? []) {
      // What `setup` has fetched, which later steps have no network for.
      yield* packer.tree(`runs/${nameOf(name)}/cache`);
      yield* packer.tree(`runs/${nameOf(name)}/sessions`, maskedOnly(maskedAt));
    }
  }
}

/** Secrets in an agent's conversation are masked only as its attempt ends. */
function maskedOnly(maskedAt: Map<string, number>): Filter {
  return (path, stats) => {
    const conversation = CONVERSATION.exec(path)?.[0];
    if (conversation === undefined) return stats.isDirectory();
    const at = maskedAt.get(conversation);
    return at !== undefined && (stats.isDirectory() || Math.floor(stats.mtimeMs) <= at);
  };
}

async function attemptsOf(
  store: Store,
  root: number,
): Promise<{ attempts: number; maskedAt: Map<string, number> }> {
  let attempts = 0;
  const sessions = new Map<string, string>();
  const maskedAt = new Map<string, number>();
  for await (const row of rowsAfter(store, root, 0)) {
    for (const [at, event] of entriesOf(row)) {
      if (event.type === 'attempt.started') attempts++;
      if (event.type === 'attempt.session') sessions.set(event.attemptId, event.session);
      // The worker of an interrupted one may have died with it.
      if (event.type !== 'attempt.ended' || event.result.end === 'interrupted') continue;
      const conversation = CONVERSATION.exec(event.result.session ?? sessions.get(event.attemptId) ?? '');
      if (conversation) maskedAt.set(conversation[0], at);
    }
  }
  return { attempts, maskedAt };
}
