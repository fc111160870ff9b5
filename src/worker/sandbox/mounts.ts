// The file system that a sandbox sees. It starts as the host's, read-only; a deeper mount overrides a
// shallower one, and a later one at the same path overrides an earlier.

import { realpathSync, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { isWithin } from '../process/programs.ts';

export type Mount = (
  | { kind: 'read' | 'write'; source: string }
  | { kind: 'link'; target: string }
  /** A plain folder within a `blank` one. */
  | { kind: 'folder' }
  /** `blank` is an empty folder to write in; `hidden` is an empty folder that stays so. */
  | { kind: 'blank' | 'hidden' | 'dev' | 'proc' }
) & {
  /** A stand-in for part of the host, which gives way when a folder around it is asked for. */
  scenery?: boolean;
};

/** Undefined when there is nothing at `path`. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export class Mounts {
  readonly #mounts = new Map<string, Mount>([
    ['/', { kind: 'read', source: '/' }],
    ['/dev', { kind: 'dev' }],
    ['/proc', { kind: 'proc' }],
  ]);
  readonly #emptyFile: string;

  constructor(emptyFile: string) {
    this.#emptyFile = emptyFile;
  }

  /** `path` must have no links in it. */
  scenery(path: string, mount: Mount): void {
    this.#mounts.set(path, { ...mount, scenery: true });
  }

  read(path: string): void {
    this.#place(path, (source) => ({ kind: 'read', source }));
  }

  write(path: string): void {
    this.#place(path, (source) => ({ kind: 'write', source }));
  }

  blank(path: string): void {
    this.#place(path, () => ({ kind: 'blank' }));
  }

  /** Hides a folder, or shows `substitute` in place of a file. */
  hide(path: string, substitute = this.#emptyFile): void {
    this.#place(path, (real) =>
      statSync(real).isDirectory() ? { kind: 'hidden' } : { kind: 'read', source: substitute },
    );
  }

  /** Keeps `path` readable where a stand-in would cover it. It uncovers nothing that is hidden. */
  reveal(path: string): void {
    const real = realPath(path);
    // A step could turn a path that it can write into a link to anything.
    if (real === undefined || this.isWritable(path)) return;
    const [root, cover] = this.#cover(real);
    const isStandIn = cover.kind === 'blank' || (cover.kind === 'write' && cover.source !== root);
    if (isStandIn && root !== real) this.#mounts.set(real, { kind: 'read', source: real });
  }

  /** Takes away the right to write `path` and all within it. */
  protect(path: string): void {
    const real = realPath(path);
    if (real === undefined) return;
    for (const [inner, mount] of this.#mounts) {
      if (isWithin(inner, real) && mount.kind === 'write')
        this.#mounts.set(inner, { ...mount, kind: 'read' });
    }
    if (this.isWritable(real)) this.read(real);
  }

  /** Whether a write to `path` would reach that path on the host. */
  isWritable(path: string): boolean {
    const [root, cover] = this.#cover(path);
    return cover.kind === 'write' && cover.source === root;
  }

  /** Each folder comes before what is within it. */
  ordered(): [path: string, mount: Mount][] {
    this.#pinParents();
    return [...this.#mounts]
      .flatMap(([path, mount]): [string, Mount][] => {
        if (!this.#hidesNothing(path, mount)) return [[path, mount]];
        return mount.kind === 'hidden' ? [[path, { kind: 'folder' }]] : [];
      })
      .sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** What is left out of a rebuilt folder needs no cover, and every mount takes time. */
  #hidesNothing(path: string, mount: Mount): boolean {
    if (mount.kind !== 'hidden' && !(mount.kind === 'read' && mount.source === this.#emptyFile)) return false;
    const [, around] = this.#cover(dirname(path));
    if (around.kind !== 'blank' || !around.scenery) return false;
    return !this.#mounts.keys().some((inner) => inner !== path && isWithin(inner, path));
  }

  #place(path: string, mountFor: (real: string) => Mount): void {
    const real = realPath(path);
    if (real === undefined) return;
    for (const [inner, { scenery }] of this.#mounts) {
      if (scenery && isWithin(inner, real)) this.#mounts.delete(inner);
    }
    this.#mounts.set(real, mountFor(real));
  }

  #cover(path: string): [string, Mount] {
    const mount = this.#mounts.get(path);
    return mount ? [path, mount] : this.#cover(dirname(path));
  }

  /** A mount point cannot be renamed, but a plain folder above it can, which would free the path. */
  #pinParents(): void {
    for (const [path, { kind }] of this.#mounts) {
      if (kind === 'write') continue;
      for (let parent = dirname(path); parent !== sep && this.isWritable(parent); parent = dirname(parent)) {
        this.#mounts.set(parent, { kind: 'write', source: parent });
      }
    }
  }
}
