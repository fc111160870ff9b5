// A PostgreSQL server of its own, on loopback, with its default durability.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync } from 'node:fs';
import { join } from 'node:path';
import { childrenOf } from './processes.ts';
import { freePort, untilReady } from './support.ts';

const NOBODY = 65_534;

export interface Postgres {
  url: string;
  pids(): number[];
  stop(): Promise<void>;
}

export async function startPostgres(folder: string): Promise<Postgres> {
  const programs = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  // It will not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, stdio: 'ignore' } as const;
  const port = String(await freePort());
  execFileSync(join(programs, 'initdb'), ['-D', 'data', '-U', 'bench', '-A', 'trust'], options);
  const server = spawn(
    join(programs, 'postgres'),
    ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', ''],
    options,
  );
  await untilReady(async () => execFileSync(join(programs, 'pg_isready'), ['-h', '127.0.0.1', '-p', port]));
  const pid = server.pid!;
  return {
    url: `postgresql://bench@127.0.0.1:${port}/postgres`,
    pids: () => [pid, ...childrenOf(pid)],
    async stop() {
      server.kill('SIGINT');
      await once(server, 'exit');
    },
  };
}
