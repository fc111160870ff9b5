// Many calls share this process. These hooks give each its own output and its own marker.

import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess, { type SpawnOptions } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import type { RunningCall } from './running-call.ts';

interface SpawnCall {
  envPairs?: string[];
}

export const currentCall = new AsyncLocalStorage<RunningCall>();

export function attributeOutput(stream: NodeJS.WriteStream): void {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const call = currentCall.getStore();
    if (!call) return write(chunk, ...rest);
    call.log(typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString());
    const callback = rest.at(-1);
    if (typeof callback === 'function') process.nextTick(callback);
    return true;
  };
}

/** Marks the processes that a call starts, so that stopping it ends them and not those of its neighbours. */
export function attributeProcesses(): void {
  // Every asynchronous way to start a process ends in this method.
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: (options: SpawnCall) => void };
  prototype.spawn = new Proxy(prototype.spawn, {
    apply(spawn, child, [options]: [SpawnCall]) {
      const added = Object.entries(currentCall.getStore()?.variables ?? {}).map((pair) => pair.join('='));
      return spawn.call(child, { ...options, envPairs: [...(options.envPairs ?? []), ...added] });
    },
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const marking = new Proxy(childProcess[name], {
      apply: (start, self, args: unknown[]): unknown => Reflect.apply(start, self, withVariables(args)),
    });
    Object.assign(childProcess, { [name]: marking });
  }
  syncBuiltinESMExports();
}

function withVariables([command, ...rest]: unknown[]): unknown[] {
  const lists = rest.filter((argument) => Array.isArray(argument));
  const options = rest.find((argument) => argument && !Array.isArray(argument)) as SpawnOptions | undefined;
  const env = { ...(options?.env ?? process.env), ...currentCall.getStore()?.variables };
  return [command, ...lists, { ...options, env }];
}
