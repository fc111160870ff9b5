// Reads a mission's file for the coordinator, in a process of its own: a large or odd one then holds up no work.

import { execFile } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { MissionRecord } from '../protocol/missions.ts';

const PROGRAM = fileURLToPath(new URL(`mission-main${extname(import.meta.url)}`, import.meta.url));
const LIMITS = { timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 256 * 1024 * 1024 } as const;

export async function readMissionApart(bytes: Buffer): Promise<MissionRecord> {
  const reading = promisify(execFile)(process.execPath, [PROGRAM], LIMITS);
  reading.child.stdin!.on('error', () => {}).end(bytes);
  const { stdout } = await reading.catch((error: Error) => {
    throw new PraxisError(
      'INVALID_INPUT',
      `The file could not be read, so nothing was imported. ${error.message}`,
    );
  });
  const reply = JSON.parse(stdout) as MissionRecord | ErrorBody;
  if ('error' in reply) throw new PraxisError(reply.error.code, reply.error.message);
  return reply;
}
