import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { HOST_PROGRAM } from '../../client/coordinator.ts';
import type { Context } from '../context.ts';
import { EXIT, type Outcome } from '../output.ts';

/** The coordinator prints its own ready line, or why it declines. */
export async function serve({ praxis, json }: Context): Promise<Outcome> {
  const args = [HOST_PROGRAM, praxis.home.root, ...(json ? ['--json'] : [])];
  // Becoming the coordinator keeps the process id, which is what a service manager signals.
  if (process.platform !== 'win32')
    process.execve?.(process.execPath, [process.execPath, ...args], process.env);
  const child = spawn(process.execPath, args, { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  return { json: undefined, exitCode: code ?? EXIT.refused };
}

export async function stop({ praxis }: Context, flags: { force?: boolean }): Promise<Outcome> {
  const stopped = await praxis.stop({ force: flags.force });
  return {
    json: { stopped },
    text: () => (stopped ? 'The coordinator has stopped.' : 'No coordinator was running.'),
  };
}
