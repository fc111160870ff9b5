// Reads a mission's file for the coordinator, in a process of its own: a large or odd one then holds up no work.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { programFile } from '../protocol/installation.ts';
import type { MissionRecord } from '../protocol/missions.ts';

const PROGRAM = programFile('host/mission-main');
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
