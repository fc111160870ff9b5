import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Config } from './config.ts';

const TIMEOUT_MS = 30_000;

/** The notice is data on stdin or in the body, and never part of the command line. */
export function notifier(
  target: NonNullable<Config['notify']>,
  folder: string,
): (body: string) => Promise<void> {
  if ('webhook' in target) {
    return async (body) => {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(target.webhook, {
        method: 'POST',
        headers,
        body,
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`The webhook answered ${response.status}.`);
    };
  }
  return async (body) => {
    const child = spawn(target.command, {
      shell: true,
      windowsHide: true,
      cwd: folder,
      stdio: ['pipe', 'ignore', 'inherit'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    // A command need not read the notice.
    child.stdin.on('error', () => {}).end(`${body}\n`);
    const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
    if (code !== 0) throw new Error(`The notify command ended with ${code ?? signal}.`);
  };
}
