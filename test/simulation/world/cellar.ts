// The home's archives and folders, as one coordinator's `gc` reaches them.

import { basename } from 'node:path';
import type { ArchiveFiles } from '../../../src/engine/ports.ts';
import type { FolderKind, Holdings, Housekeeping } from '../../../src/protocol/housekeeping.ts';
import type { Outside } from './outside.ts';
import { never, type Life, type Surroundings } from './surroundings.ts';

export class Cellar implements ArchiveFiles, Housekeeping {
  readonly #around: Surroundings;
  readonly #outside: Outside;
  readonly #life: Life;

  constructor(around: Surroundings, outside: Outside, life: Life) {
    this.#around = around;
    this.#outside = outside;
    this.#life = life;
  }

  path(rootId: string): string {
    return `/praxis/archives/${rootId}`;
  }

  async write(rootId: string, lines: AsyncIterable<string>): Promise<void> {
    const { random, climate, witness } = this.#around;
    const all = await Array.fromAsync(lines);
    await this.#takeTime();
    if (random.chance(climate.troubles.obstacle)) throw new Error('the disk is full');
    this.#outside.archives.set(rootId, all);
    witness.tell('shelved', rootId, all);
    await this.#takeTime();
  }

  async *read(rootId: string): AsyncGenerator<string> {
    await this.#takeTime();
    yield* this.#outside.archives.get(rootId)!;
  }

  lock(): Disposable | undefined {
    const outside = this.#outside;
    if (outside.collector?.alive) return undefined;
    outside.collector = this.#life;
    return {
      [Symbol.dispose]: () => {
        if (outside.collector === this.#life) outside.collector = undefined;
      },
    };
  }

  async survey(): Promise<Holdings> {
    await this.#takeTime();
    const { stored, clones } = this.#outside;
    const artifacts = Array.from(stored, ([digest, { text, storedAt }]) => ({
      name: digest,
      digest,
      bytes: text.length,
      storedAt,
    }));
    const workspaces = Array.from(clones, (path) => basename(path));
    return { logs: [], runs: [], writes: [], workspaces, artifacts, incoming: [] };
  }

  async unsavedWork(): Promise<string | undefined> {
    await this.#takeTime();
    return this.#around.random.maybe(0.2, () => 'it has changes that are not committed');
  }

  async discard(kind: FolderKind, names: string[], dryRun: boolean): Promise<number[]> {
    await this.#takeTime();
    for (const name of dryRun ? [] : names) {
      this.#outside.clones.delete(`/praxis/${kind}/${name}`);
      this.#around.witness.note('folder reclaimed', `${kind}/${name}`);
      this.#around.witness.tell('discarded', `/praxis/${kind}/${name}`);
    }
    return names.map(() => 1);
  }

  async discardStored(digests: string[], before: number): Promise<string[]> {
    await this.#takeTime();
    const { stored } = this.#outside;
    const gone = digests.filter((digest) => (stored.get(digest)?.storedAt ?? Infinity) < before);
    for (const digest of gone) {
      stored.delete(digest);
      this.#around.witness.note('artifact reclaimed', digest);
      this.#around.witness.tell('discarded', digest);
    }
    return gone;
  }

  emptyTrash(): Promise<void> {
    return this.#takeTime();
  }

  async #takeTime(): Promise<void> {
    await this.#around.timeline.sleep(this.#around.random.between(0, 60));
    if (!this.#life.alive) await never();
  }
}
