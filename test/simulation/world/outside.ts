// What steps work on and leave behind. It outlives every coordinator.

import type { Files } from '../../../src/engine/ports.ts';
import type { Place, StoredFile, TreeState } from '../../../src/protocol/executor.ts';
import type { Process } from './process.ts';
import type { Life, Surroundings } from './surroundings.ts';

export const REPOSITORIES = '/repositories/';
export const SECRET_VALUE = 'a-borrowed-secret';

/** An agent's progress, which it picks up when it is resumed. */
export interface Conversation {
  id: string;
  callsLeft: number;
  acted: boolean;
}

export class Outside implements Files {
  /** By attempt, also those whose coordinator is gone. */
  readonly processes = new Map<string, Process>();
  readonly conversations = new Map<string, Conversation>();
  readonly stored = new Map<string, { text: string; storedAt: number }>();
  /** The paths of the private clones. */
  readonly clones = new Set<string>();
  readonly archives = new Map<string, string[]>();
  /** The coordinator whose `gc` has the lock. */
  collector: Life | undefined;
  readonly #around: Surroundings;
  /** How often each workspace has changed, by its path. */
  readonly #versions = new Map<string, number>();
  #kept = 0;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** Undefined outside git. */
  treeOf({ workspace }: Place): TreeState | undefined {
    const { type, path } = workspace;
    if (type === 'directory' && !path.startsWith(REPOSITORIES)) return undefined;
    const version = this.#versions.get(path) ?? 0;
    this.#versions.set(path, version);
    if (type === 'branch') this.clones.add(path);
    return { tree: `${path}@${version}`, commit: `commit${version}` };
  }

  edit(path: string): void {
    this.#versions.set(path, (this.#versions.get(path) ?? 0) + 1);
  }

  editAnywhere(): void {
    const path = this.#around.random.among([...this.#versions.keys()]);
    if (path !== undefined) this.edit(path);
  }

  keep(text: string): StoredFile {
    const digest = String(this.#kept++).padStart(64, '0');
    this.stored.set(digest, { text, storedAt: this.#around.timeline.latest });
    return { digest, size: text.length };
  }

  async content(digest: string): Promise<string | null> {
    const { random, climate, timeline } = this.#around;
    await timeline.sleep(random.between(0, 20));
    return random.chance(climate.troubles.obstacle) ? null : (this.stored.get(digest)?.text ?? null);
  }

  async names(folder: string): Promise<string[]> {
    return [1, 2, 5].map((attempt) => `${folder.split('/').at(-1)}.a${attempt}.log`);
  }

  async size(path: string): Promise<number | undefined> {
    return this.#around.random.maybe(0.5, () => path.length);
  }
}
