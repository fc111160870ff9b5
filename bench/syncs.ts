import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder } from './support.ts';

/** Counts the real sync calls of these processes during one more, untimed run. Undefined where strace cannot attach. */
export function countSyncs(pids: number[], work: () => Promise<unknown>): Promise<number | undefined> {
  return inFolder(async (folder) => {
    const trace = join(folder, 'trace');
    const strace = spawn('strace', ['-f', '-e', 'trace=fsync,fdatasync', '-o', trace, '-p', pids.join()], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let said = '';
    strace.stderr.setEncoding('utf8').on('data', (text: string) => (said += text));
    const closed = once(strace, 'close').then(
      () => true,
      () => true,
    );
    while (!said.includes(`Process ${pids.at(-1)} attached`))
      if ((await Promise.race([once(strace.stderr, 'data'), closed])) === true) return undefined;
    await work();
    strace.kill('SIGINT');
    await closed;
    return readFileSync(trace, 'utf8').match(/ f(data)?sync\(/g)?.length ?? 0;
  });
}
