import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Counts a process's real sync calls during one more, untimed run. Undefined where strace cannot attach. */
export async function countSyncs(pid: number, work: () => Promise<void>): Promise<number | undefined> {
  const strace = spawn('strace', ['-e', 'trace=fsync,fdatasync', '-p', String(pid)], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let trace = '';
  strace.stderr.setEncoding('utf8').on('data', (text: string) => (trace += text));
  const closed = once(strace, 'close').catch(() => {});
  await Promise.race([once(strace.stderr, 'data'), closed]);
  if (!trace.includes('attached')) return undefined;
  await work();
  strace.kill('SIGINT');
  await closed;
  return trace.match(/^f(data)?sync\(/gm)?.length ?? 0;
}
