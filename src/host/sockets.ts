// Where the coordinator's two private sockets are.

import { randomBytes } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { posix } from 'node:path';

/** macOS allows 104 bytes and Linux 108. */
const MAX_SOCKET_PATH_BYTES = 100;
/** Alone in its folder, which is bound into agents' sandboxes. */
const STEP_SOCKET = 'steps/socket';
const PIPES = '\\\\.\\pipe\\';

export interface Sockets {
  /** The home, or a private folder with a shorter path that goes with the coordinator. */
  socketFolder: string;
  socket: string;
  stepSocket: string;
}

export const isNamedPipe = (socket: string): boolean => socket.startsWith(PIPES);

export function socketsOf(home: string, platform = process.platform): Sockets {
  if (platform === 'win32') {
    // All users share these names, so nobody may be able to tell one in advance and take it first.
    const socket = `${PIPES}praxis-${randomBytes(16).toString('hex')}`;
    return { socketFolder: home, socket, stepSocket: `${PIPES}praxis-${randomBytes(16).toString('hex')}` };
  }
  const fits = Buffer.byteLength(posix.join(home, STEP_SOCKET)) <= MAX_SOCKET_PATH_BYTES;
  const socketFolder = fits ? home : mkdtempSync('/tmp/praxis-');
  return {
    socketFolder,
    socket: posix.join(socketFolder, 'socket'),
    stepSocket: posix.join(socketFolder, STEP_SOCKET),
  };
}
