// One pass of `gc`. It records first and removes afterwards, and the next pass finishes what a killed one left.

import { join } from 'node:path';
import { rootIdOf } from '../../core/names.ts';
import { PraxisError } from '../../protocol/errors.ts';
import {
  FOLDER_KINDS,
  type FolderKind,
  type Holding,
  type Holdings,
  type Housekeeping,
} from '../../protocol/housekeeping.ts';
import type { GcProgress, Reclaimed } from '../../protocol/retention.ts';
import { piecesOf } from '../../workflow/lists.ts';
import type { Coordinator } from '../coordinator.ts';
import { viewOf } from '../order-rows.ts';
import { giveWay } from '../ports.ts';
import type { Archives } from './archives.ts';
import { belongingsOf, type Belongings } from './belongings.ts';
import { References } from './references.ts';

const ROWS_PER_READ = 500;
/** After reading so much, the coordinator's own work goes first. */
const CHARACTERS_PER_TURN = 256 * 1024;
/** Enough to share syncs and commits. */
const ROOTS_AT_ONCE = 32;
/** Each runs git. */
const CLONES_AT_ONCE = 4;
const FILES_PER_REQUEST = 200;
const MAX_LISTED = 100;

const TALLIES = { logs: 'logs', runs: 'runFolders', workspaces: 'workspaces', writes: 'workspaces' } as const;

export interface Terms {
  olderThanMs: number;
  dryRun: boolean;
  by: string;
  /** Throws when the pass is to end early. */
  checkpoint(): void;
}

interface Root {
  root: number;
  id: string;
  closedAt: number | undefined;
  isSchedule: boolean;
  isArchived: boolean;
}

type Folders = Record<FolderKind, string[]>;

export class Collection {
  progress: GcProgress = { phase: 'waiting', done: 0, total: 0 };
  readonly #coordinator: Coordinator;
  readonly #archives: Archives;
  readonly #terms: Terms;
  readonly #startedAt: number;
  readonly #closedBy: number;
  readonly #report: Reclaimed = {
    archived: { count: 0, ids: [] },
    logs: { count: 0, bytes: 0 },
    artifacts: { count: 0, bytes: 0 },
    workspaces: { count: 0, bytes: 0 },
    runFolders: { count: 0, bytes: 0 },
    kept: { count: 0, reasons: [] },
  };
  #unpaced = 0;

  constructor(coordinator: Coordinator, archives: Archives, terms: Terms) {
    this.#coordinator = coordinator;
    this.#archives = archives;
    this.#terms = terms;
    this.#startedAt = coordinator.ports.clock.now();
    this.#closedBy = this.#startedAt - terms.olderThanMs;
  }

  async run(): Promise<Reclaimed> {
    const { ports, commits } = this.#coordinator;
    this.progress = { phase: 'reading', done: 0, total: 0 };
    await commits.confirmed();
    const roots = await this.#roots();
    const references = new References(ports.store, new Set(roots.map(({ id }) => id)), this.#pace);
    const open = roots.filter(({ closedAt }) => closedAt === undefined);
    await this.#each('reading', open, 1, ({ id }) => references.readOpen(id));

    const isFree = ({ id }: Root): boolean => !references.namedBy.has(id);
    const due = roots.filter(
      ({ closedAt = Infinity, isArchived }) => closedAt <= this.#closedBy && !isArchived,
    );
    for (const { id } of due.filter((root) => !isFree(root)))
      this.#keep(id, `the open work order ${references.namedBy.get(id)} refers to it`);
    await this.#each('archiving', due.filter(isFree), ROOTS_AT_ONCE, (root) => this.#archive(root));

    const holdings = await this.#runner().survey();
    await this.#clearFolders(holdings, roots.filter(isFree));
    const kept = roots.filter(({ closedAt, isArchived }) => closedAt !== undefined && !isArchived);
    await this.#clearStored(holdings, references, kept);
    await this.#runner()
      .emptyTrash()
      .catch((error: unknown) => this.#keepAfter(ports.home.root, error));
    return this.#report;
  }

  /** Oldest first. An imported mission has nothing to reclaim. */
  async #roots(): Promise<Root[]> {
    const roots: Root[] = [];
    for (let before = Number.MAX_SAFE_INTEGER, more = true; more;) {
      const rows = await this.#coordinator.ports.store.orders('all', before, ROWS_PER_READ);
      for (const { root, id, open, view } of rows) {
        const { closedAt, schedule } = viewOf({ view });
        if (!open && closedAt === undefined) continue;
        const isArchived = !open && (await this.#archives.marker(root)) !== undefined;
        roots.push({ root, id, closedAt, isSchedule: schedule !== undefined, isArchived });
        await this.#pace(view.length);
      }
      more = rows.length === ROWS_PER_READ;
      before = rows.at(-1)?.root ?? 0;
    }
    return roots.reverse();
  }

  async #archive(root: Root): Promise<void> {
    const { ports, commits } = this.#coordinator;
    if (!this.#terms.dryRun) {
      try {
        const mark = { at: ports.clock.now(), by: this.#terms.by };
        const moveRows = await this.#archives.write((await ports.store.root(root.id))!, mark);
        this.#terms.checkpoint();
        moveRows(commits.batch);
      } catch (error) {
        return this.#keepAfter(root.id, error);
      }
      await commits.confirmed();
    }
    root.isArchived = true;
    const { archived } = this.#report;
    if (archived.count++ < MAX_LISTED) archived.ids.push(root.id);
  }

  /** A folder that no known work order owns is left alone. */
  async #clearFolders(holdings: Holdings, roots: Root[]): Promise<void> {
    const owned = new Map<string, Folders>();
    for (const kind of FOLDER_KINDS) {
      for (const name of holdings[kind]) {
        const id = rootIdOf(name);
        if (!owned.has(id)) owned.set(id, { logs: [], runs: [], workspaces: [], writes: [] });
        owned.get(id)![kind].push(name);
      }
    }
    const owners = roots.filter(
      ({ id, isArchived, isSchedule }) => owned.has(id) && (isArchived || isSchedule),
    );
    const clear = (root: Root): Promise<void> =>
      this.#clearRoot(root, owned.get(root.id)!).catch((error: unknown) => this.#keepAfter(root.id, error));
    const { plain = [], cloned = [] } = Object.groupBy(owners, ({ id }) =>
      owned.get(id)!.workspaces.length > 0 ? 'cloned' : 'plain',
    );
    await this.#each('folders', plain, ROOTS_AT_ONCE, clear);
    await this.#each('workspaces', cloned, CLONES_AT_ONCE, clear);
  }

  async #clearRoot(root: Root, owned: Folders): Promise<void> {
    const belongings =
      root.isArchived && owned.workspaces.length === 0
        ? undefined
        : await belongingsOf(this.#coordinator, root, this.#closedBy, this.#pace);
    const due = (kind: FolderKind): string[] =>
      owned[kind].filter((name) => root.isArchived || belongings!.isOfOldTick(name));
    const unsaved = new Set<string>();
    for (const name of due('workspaces')) if (!(await this.#clearClone(name, belongings!))) unsaved.add(name);
    await this.#discard(
      'writes',
      due('writes').filter((name) => !unsaved.has(name)),
    );
    await this.#discard('runs', due('runs'));
    await this.#discard(
      'logs',
      root.isArchived ? owned.logs : belongings!.oldAttempts.map((id) => `${root.id}/${id}.log`),
    );
  }

  /** False if it stays. */
  async #clearClone(name: string, { places }: Belongings): Promise<boolean> {
    const path = join(this.#coordinator.ports.home.workspaces, name);
    const place = places.get(name);
    const isHalfMade = !place && name.endsWith('.partial') && places.has(name.slice(0, -'.partial'.length));
    try {
      const why = place
        ? await this.#runner().unsavedWork(place)
        : !isHalfMade && 'its work order did not make it';
      if (why) this.#keep(path, why);
      else await this.#discard('workspaces', [name]);
      return !why;
    } catch (error) {
      this.#keepAfter(path, error);
      return false;
    }
  }

  async #discard(kind: FolderKind, names: string[]): Promise<void> {
    for (const piece of piecesOf(names, FILES_PER_REQUEST)) {
      for (const bytes of await this.#runner().discard(kind, piece, this.#terms.dryRun)) {
        if (bytes === null) continue;
        const tally = this.#report[TALLIES[kind]];
        tally.bytes += bytes;
        if (kind !== 'writes') tally.count++;
      }
    }
  }

  /** A file that the journals do not name may be on its way into one, unless it is older than all that could do that. */
  async #clearStored({ artifacts, incoming }: Holdings, references: References, kept: Root[]): Promise<void> {
    const quietSince = Math.min(this.#startedAt, references.runningSince);
    const before = Math.min(quietSince, this.#closedBy);
    const unnamed = (): Holding[] =>
      artifacts.filter(({ digest, storedAt }) => storedAt < before && !references.digests.has(digest));
    if (unnamed().length > 0) await this.#each('references', kept, 1, ({ id }) => references.readClosed(id));
    if (references.damaged !== undefined)
      return this.#keep(
        this.#coordinator.ports.home.artifacts,
        `the journal of ${references.damaged} is damaged, and may name any of them. Run "praxis verify"`,
      );
    await this.#discardStored(unnamed(), before);
    await this.#discardStored(
      incoming.filter(({ storedAt }) => storedAt < quietSince),
      quietSince,
    );
  }

  #discardStored(files: Holding[], before: number): Promise<void> {
    return this.#each('artifacts', [...piecesOf(files, FILES_PER_REQUEST)], 1, async (piece) => {
      const names = piece.map(({ name }) => name);
      const gone = new Set(this.#terms.dryRun ? names : await this.#runner().discardStored(names, before));
      for (const { bytes } of piece.filter(({ name }) => gone.has(name))) {
        this.#report.artifacts.count++;
        this.#report.artifacts.bytes += bytes;
      }
    });
  }

  /** Nothing is still under way when it fails. */
  async #each<Item>(
    phase: GcProgress['phase'],
    items: Item[],
    atOnce: number,
    work: (item: Item) => Promise<void>,
  ): Promise<void> {
    if (items.length === 0) return;
    const progress = (this.progress = { phase, done: 0, total: items.length });
    let next = 0;
    const lane = async (): Promise<void> => {
      while (next < items.length) {
        this.#terms.checkpoint();
        await work(items[next++]!);
        progress.done++;
      }
    };
    const ends = await Promise.allSettled(Array.from({ length: atOnce }, lane));
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  }

  readonly #pace = async (characters: number): Promise<void> => {
    if ((this.#unpaced += characters) < CHARACTERS_PER_TURN) return;
    this.#unpaced = 0;
    await giveWay(this.#coordinator.ports.clock);
    this.#terms.checkpoint();
  };

  #runner(): Housekeeping {
    this.#terms.checkpoint();
    return this.#coordinator.ports.executor.housekeeping;
  }

  #keep(what: string, why: string): void {
    const { kept } = this.#report;
    if (kept.count++ < MAX_LISTED) kept.reasons.push({ what, why });
  }

  /** One thing that cannot be read or removed does not keep back the others. */
  #keepAfter(what: string, error: unknown): void {
    this.#terms.checkpoint();
    if (error instanceof PraxisError && error.code === 'UNAVAILABLE') throw error;
    this.#keep(what, (error as Error).message);
  }
}
