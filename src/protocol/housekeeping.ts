// What `gc` asks of the runner, which is the only process that stores files and the one that can confine git.

import type { Place } from './executor.ts';

export const FOLDER_KINDS = ['logs', 'runs', 'workspaces', 'writes'] as const;
export type FolderKind = (typeof FOLDER_KINDS)[number];

export interface Holding {
  /** Relative to the home's folder of its kind. */
  name: string;
  bytes: number;
  storedAt: number;
}

export type Holdings = Record<FolderKind, string[]> & {
  artifacts: (Holding & { digest: string })[];
  /** Files that are being stored, or that a killed worker left half stored. */
  incoming: Holding[];
};

export interface Housekeeping {
  survey(): Promise<Holdings>;
  /** Why a private clone must stay, if it has anything that its repository lacks. */
  unsavedWork(place: Place): Promise<string | undefined>;
  /** Each goes whole or not at all. Gives its size, or null if it was not there. */
  discard(kind: FolderKind, names: string[], dryRun: boolean): Promise<(number | null)[]>;
  /** Passes over a file that has been stored again since `before`. Gives the names of those that went. */
  discardStored(names: string[], before: number): Promise<string[]>;
  /** Removes what a killed `discard` left. */
  emptyTrash(): Promise<void>;
}
