// The mounts of a sandbox, as the lists of allowed and refused paths that macOS has in their place.

import { isWithin } from '../process/programs.ts';
import type { Mount, Mounts } from './mounts.ts';

/** Reading is allowed but for `deny`, and writing refused but for `allow`. The other list has the exceptions. */
export interface PathPolicy {
  read: { deny: string[]; allow: string[] };
  write: { deny: string[]; allow: string[] };
  /** Unix sockets can be used in these. */
  sockets: string[];
}

type Change = [path: string, allowed: boolean];

/** A stand-in cannot be shown, so what it would have covered is refused. */
function isShown(path: string, mount: Mount): boolean {
  return (mount.kind === 'read' || mount.kind === 'write') && mount.source === path;
}

export function pathPolicy(mounts: Mounts): PathPolicy {
  const places = mounts.ordered().filter(([, { kind }]) => !['dev', 'proc', 'link'].includes(kind));
  const readable = places.map(([path, mount]): Change => [path, isShown(path, mount)]);
  const writable = places.map(([path, mount]): Change => [
    path,
    mounts.isWritable(path) && 'source' in mount,
  ]);
  const read = listsOf(readable, true);
  const sockets = readable
    .filter(([path, shown]) => shown && path !== '/' && !read.deny.some((denied) => isWithin(denied, path)))
    .map(([path]) => path);
  return { read, write: listsOf(writable, false), sockets };
}

/** Keeps the places that differ from what is around them. Parents come before their children. */
function listsOf(places: Change[], byDefault: boolean): { allow: string[]; deny: string[] } {
  const changes: Change[] = [];
  for (const [path, allowed] of places) {
    const around = changes.filter(([outer]) => isWithin(path, outer));
    if (allowed === (around.at(-1)?.[1] ?? byDefault)) continue;
    // In the library's profile, a refusal inside an allowed path is final.
    if (allowed && around.length > 1) {
      const [[outer] = [], [closed] = []] = around.slice(-2);
      throw new Error(
        `The sandbox on macOS cannot open ${path} within ${closed}, which it closes within ${outer}. ` +
          `Keep the Praxis home and protected paths out of ${outer}, or name a narrower path.`,
      );
    }
    changes.push([path, allowed]);
  }
  const those = (allowed: boolean): string[] =>
    changes.filter((change) => change[1] === allowed).map(([path]) => path);
  return { allow: those(true), deny: those(false) };
}
