import type { Socket } from 'node:net';

/** Joins two connections. Both must allow half-open use, as a client may end its side and then read. */
export function splice(near: Socket, far: Socket): void {
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
}
