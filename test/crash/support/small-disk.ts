// A home on a real file system of a few megabytes. It is mounted in a private namespace, which needs no privilege.

import { appendFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN, startProgram, type CliResult } from '../../support/cli.ts';
import type { World } from '../../support/world.ts';

export const DISK_BYTES = 8 * 1024 * 1024;

export interface SmallDisk {
  /** Runs Node where the disk is mounted. */
  node(...args: string[]): Promise<CliResult>;
  praxis(...args: string[]): Promise<CliResult>;
  fill(): void;
  makeRoom(): void;
}

/** Starts the world's coordinator there, in the ordinary way, so that its log is on the disk too. */
export async function homeOnSmallDisk(world: World): Promise<SmallDisk> {
  const script = `mount -t tmpfs -o size=${DISK_BYTES} praxis "$PRAXIS_HOME" && echo mounted && exec cat`;
  const holder = startProgram('unshare', ['--user', '--map-root-user', '--mount', 'sh', '-c', script], world);
  await holder.sees(/mounted/);
  const onDisk = (name: string): string => join(`/proc/${holder.child.pid}/root`, world.home, name);
  // Out here the home is an empty folder, from which these lead the world's client to the coordinator.
  for (const name of ['coordinator.json', 'operator.token', 'socket'])
    symlinkSync(onDisk(name), join(world.home, name));

  const enter = [`--target=${holder.child.pid}`, '--user', '--mount', '--preserve-credentials'];
  const disk: SmallDisk = {
    node: (...args) => startProgram('nsenter', [...enter, process.execPath, ...args], world).ended,
    praxis: (...args) => disk.node(BIN, ...args),
    fill() {
      // The log is topped up too, because its last page would still take a few lines.
      for (const name of ['ballast', 'coordinator.log'])
        expect(() => appendFileSync(onDisk(name), Buffer.alloc(DISK_BYTES, '\n'))).toThrow('ENOSPC');
    },
    makeRoom: () => rmSync(onDisk('ballast'), { force: true }),
  };
  onTestFinished(async () => {
    disk.makeRoom();
    try {
      await world.praxis.stop({ force: true });
      expect(await disk.praxis('verify')).toMatchObject({ code: 0 });
    } finally {
      holder.child.stdin.end();
    }
  });
  world.write('first.yaml', 'steps: { nap: { wait: { for: 1ms } } }');
  expect(await disk.praxis('run', join(world.cwd, 'first.yaml'))).toMatchObject({ code: 0 });
  expect(await world.praxis.coordinatorPid()).toBeDefined();
  return disk;
}
