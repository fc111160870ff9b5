import { execFileSync } from 'node:child_process';
import { win32 } from 'node:path';
import { PraxisError } from '../protocol/errors.ts';

const SYSTEM = '*S-1-5-18';

/** The command that leaves a folder, and all in it, to this user and the system. */
export function privacyCommand(folder: string, env: Record<string, string | undefined>): string[] {
  const grants = [`${env.USERDOMAIN}\\${env.USERNAME}`, SYSTEM].map((who) => `${who}:(OI)(CI)F`);
  const icacls = win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', 'icacls.exe');
  return [icacls, folder, '/inheritance:r', '/grant:r', ...grants];
}

/** Windows ignores the modes of files, and a folder outside the user's profile is open to every user. */
export function makePrivate(folder: string): void {
  const [program, ...args] = privacyCommand(folder, process.env);
  try {
    execFileSync(program!, args, { stdio: 'pipe', windowsHide: true });
  } catch (error) {
    const cause = (error as Error).message.trim();
    throw new PraxisError(
      'UNAVAILABLE',
      `Cannot make ${folder} private (${cause}). Set PRAXIS_HOME to a folder of yours on NTFS.`,
    );
  }
}
