// All that the engine takes from outside, so that it can run against a simulated world.

import type { Cryptography } from '../access/cryptography.ts';
import type { OidcSettings } from '../access/oidc.ts';
import type { Policy } from '../access/policy.ts';
import type { Executor } from '../protocol/executor.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { MissionRecord } from '../protocol/missions.ts';
import type { QueryOf, QueryResults } from '../protocol/queries.ts';
import type { Store } from '../store/store.ts';
import type { Telemetry } from './observers/observers.ts';

export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Milliseconds that never go back, and do not count machine sleep. */
  awake(): number;
  /** Measured as `awake` is. Returns a function that cancels it. */
  after(ms: number, run: () => void): () => void;
  /** After the input that has already arrived is handled. */
  soon(run: () => void): void;
}

export interface Files {
  /** The text of a stored file, or null if it is missing or does not match its digest. */
  content(digest: string): Promise<string | null>;
  /** Undefined if there is no such file. */
  size(path: string): Promise<number | undefined>;
  /** Empty if there is no such folder. */
  names(folder: string): Promise<string[]>;
}

/** One file for each archived root. */
export interface ArchiveFiles {
  path(rootId: string): string;
  /** It is whole and durable when this resolves. */
  write(rootId: string, lines: AsyncIterable<string>): Promise<void>;
  read(rootId: string): AsyncIterable<string>;
  /** Undefined while a backup, an export or a verification is reading the home. */
  lock(): Disposable | undefined;
}

/** Reads workflow files for callers that cannot. */
export interface WorkflowFiles {
  names(query: QueryOf<'workflows'>): Promise<QueryResults['workflows']>;
  prepare(query: QueryOf<'prepare'>): Promise<QueryResults['prepare']>;
}

export type SlotKind = 'agent' | 'run' | 'call';

/** How much is kept at hand. No result may depend on these, so the simulator varies them. */
export interface Caches {
  /** A journal's tail is replayed, and not replaced by a snapshot, while it is shorter than this. */
  snapshotAfterBytes: number;
  /** The roots with nothing to do that stay in memory. */
  idleTrees: number;
  /** Of each root's finished steps. */
  outcomeBytes: number;
}

export interface Ports {
  store: Store;
  executor: Executor;
  clock: Clock;
  files: Files;
  archives: ArchiveFiles;
  /** Checks the file of a finite-v1 mission. */
  readMission(bytes: Buffer): Promise<MissionRecord>;
  home: HomeLayout;
  cryptography: Cryptography;
  /** Without it, the roles decide. */
  policy?: Policy;
  oidc?: OidcSettings;
  workflows: WorkflowFiles;
  newId(): string;
  caches: Caches;
  concurrency: Record<SlotKind, number>;
  /** Lends a variable again when a restart has lost what the starter lent. */
  environment: Record<string, string | undefined>;
  /** The sources in the config, by the name of their secret. Each is asked afresh for every attempt. */
  secrets?: ReadonlyMap<string, () => Promise<string>>;
  /** Where agents reach the engine with their attempt's token. */
  stepSocket?: string;
  /** Delivers one notice, and rejects if it has to be sent again. */
  notify?: (body: string) => Promise<void>;
  telemetry?: Telemetry;
  log(message: string, error?: unknown): void;
  /** The engine has lost its store to another coordinator. */
  fenced(): void;
}

/** Lets the coordinator's other work go first. */
export function giveWay(clock: Clock): Promise<void> {
  return new Promise((resume) => clock.soon(resume));
}
