// What shell steps and the command line cost, each beside the least that the same could cost.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellArgv } from '../src/worker/command.ts';
import { installPeers } from './peers.ts';
import {
  against,
  COMMAND,
  inFolder,
  medianOf,
  quantile,
  ratio,
  timed,
  withPraxis,
  type Figure,
} from './support.ts';
import { chainOf, CWD, outputOf } from './workflows.ts';

const SHELL_STEPS = 100;

const node = (...args: string[]): string => execFileSync(process.execPath, args, { encoding: 'utf8' });

export function shell(): Promise<Figure[]> {
  const steps = { loop: { loop: { max: SHELL_STEPS }, steps: { nothing: { run: 'true' } } } };
  const workflow = { steps, output: '${{ steps.loop.output.nothing.exitCode }}' };
  const perStep = async (work: () => Promise<void>): Promise<number> =>
    (await medianOf(work, 5, 1)) / SHELL_STEPS;
  return withPraxis(async (praxis) => {
    const [shell, ...flags] = await shellArgv('true', undefined, { PATH: process.env.PATH! });
    const bare = await perStep(async () => {
      for (let at = 0; at < SHELL_STEPS; at++) await once(spawn(shell!, flags), 'close');
    });
    const open = await perStep(async () => assert.equal(await outputOf(praxis, workflow), 0));
    const confined = await perStep(async () =>
      assert.equal(await outputOf(praxis, { ...workflow, sandbox: true }), 0),
    );
    return [
      { name: `A shell step, ${open.toFixed(2)} ms, over a bare spawn`, ...ratio(open / bare, { most: 2 }) },
      { name: 'What the sandbox adds to it', ...against(confined - open, ' ms', { most: 30 }) },
    ];
  });
}

export function status(): Promise<Figure[]> {
  return withPraxis(async (praxis) => {
    const work = await praxis.run(chainOf(10), { cwd: CWD });
    await work.wait();
    const own = await medianOf(
      () => assert.match(node(COMMAND, 'status', work.id, '--home', praxis.home.root), /s9/),
      21,
      3,
    );
    const least = await medianOf(() => node('-e', '0'), 21, 3);
    return [
      { name: `praxis status, ${own.toFixed(0)} ms, over node -e 0`, ...ratio(own / least, { most: 3 }) },
    ];
  });
}

export async function coldStart(): Promise<Figure[]> {
  installPeers();
  const { start } = await import('./peers/restate.ts');
  const own: number[] = [];
  const peer: number[] = [];
  for (let round = 0; round < 5; round++) {
    await inFolder(async (folder) => {
      const [file, home] = [join(folder, 'hello.yaml'), ['--home', join(folder, 'home')]];
      writeFileSync(file, 'steps: { hello: { run: echo hi } }');
      own.push(await timed(() => node(COMMAND, 'run', file, ...home)));
      node(COMMAND, 'stop', ...home);
    });
    await inFolder(async (folder) => {
      const began = performance.now();
      const restate = await start(folder);
      await restate.chain(1);
      peer.push(performance.now() - began);
      await restate.stop();
    });
  }
  const [ownMs, peerMs] = [quantile(own, 0.5), quantile(peer, 0.5)];
  return [
    {
      name: `An empty home to a finished run, ${ownMs.toFixed(0)} ms, over Restate's`,
      ...ratio(ownMs / peerMs, { most: 1 }),
    },
  ];
}
