// Runs a coordinator that dies at a named point, on the home of a `separate` world.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import type { CommandResult, Work } from '../../../src/index.ts';
import type { CommandRequest } from '../../../src/protocol/commands.ts';
import type { World } from '../../support/world.ts';
import { LAST_WORDS, type Rigging } from './crash-point.ts';
import { sendOnce } from './send-once.ts';

export interface Rigged {
  /** Also resolves if it dies first. */
  listening: Promise<unknown>;
  /** Fails unless it died at its point. */
  crashed(): Promise<void>;
  kill(): Promise<void>;
}

export function launch(world: World, rigging: Rigging = {}): Rigged {
  const child = fork(join(import.meta.dirname, 'rigged-main.ts'), [world.home, JSON.stringify(rigging)], {
    execArgv: [],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const printed = text(child.stdout!);
  const exited = once(child, 'exit');
  async function kill(): Promise<void> {
    child.kill('SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  return {
    listening: Promise.race([once(child, 'message'), exited]),
    crashed: async () => expect([await printed, await exited]).toEqual([LAST_WORDS, [null, 'SIGKILL']]),
    kill,
  };
}

export async function serve(world: World, rigging: Rigging = {}): Promise<Rigged> {
  const rigged = launch(world, rigging);
  await rigged.listening;
  return rigged;
}

export function commandOnce(world: World, request: CommandRequest): Promise<CommandResult | undefined> {
  return sendOnce(world.praxis.home, '/commands', request);
}

export async function startRequest(world: World, workflow: object): Promise<CommandRequest> {
  return { requestId: 'start', command: { type: 'start', ...(await world.prepared(workflow)), inputs: {} } };
}

/** Starts a workflow and lets it run into the point. An ordinary coordinator then takes over. */
export async function runInto(world: World, point: Rigging['point'], workflow: object): Promise<Work> {
  const rigged = await serve(world, { point });
  const request = await startRequest(world, workflow);
  await commandOnce(world, request);
  await rigged.crashed();
  // The reply may have been lost, and sending again is how a client learns the id.
  const { workOrderId } = await world.praxis.command(request.command, { requestId: request.requestId });
  return world.praxis.work(workOrderId!);
}
