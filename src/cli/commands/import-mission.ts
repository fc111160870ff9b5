import { readFileSync, realpathSync, statSync } from 'node:fs';
import { quote } from 'shlex';
import { PraxisError } from '../../protocol/errors.ts';
import { MAX_MISSION_BYTES } from '../../protocol/missions.ts';
import { byteSize } from '../../workflow/units.ts';
import type { Context } from '../context.ts';
import type { Outcome } from '../output.ts';
import { oneLine } from '../text/escape.ts';

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

function bytesOf(file: string): Buffer {
  const refuse = (problem: string): never => {
    throw new PraxisError('INVALID_INPUT', `${file} ${problem}`);
  };
  try {
    // Reading a pipe or a device might never end.
    if (!statSync(file).isFile()) refuse("is not a file. Name a mission's journal or audit export.");
    if (sizeOf(file) > MAX_MISSION_BYTES)
      refuse(`is above ${byteSize(MAX_MISSION_BYTES)}, which is the most that can be imported.`);
    const bytes = readFileSync(file);
    // Without those rows the chain would still be whole, and the accounts wrong.
    const beside = ['-wal', '-journal'].map((suffix) => realpathSync(file) + suffix).find(sizeOf);
    if (beside)
      refuse(
        `has rows in ${beside} too. Import a whole copy: sqlite3 ${quote(file)} "VACUUM INTO 'copy.db'"`,
      );
    return bytes;
  } catch (error) {
    if (error instanceof PraxisError) throw error;
    return refuse(
      `cannot be read (${(error as NodeJS.ErrnoException).code}). Check its path and permissions.`,
    );
  }
}

export async function importMission(
  { praxis }: Context,
  file: string,
  flags: { id?: string },
): Promise<Outcome> {
  const content = bytesOf(file).toString('base64');
  const result = await praxis.command({
    type: 'import',
    profile: 'finite-v1',
    content,
    workOrderId: flags.id,
  });
  return { json: result, text: () => oneLine(result.message) };
}
