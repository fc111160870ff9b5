// Many calls share this process. These hooks give each its own output and its own marker.

import { AsyncLocalStorage } from 'node:async_hooks';
import type { RunningCall } from './running-call.ts';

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

/** Child processes copy `process.env`, so those of a call that is stopped can be told from the others. */
export function attributeEnvironment(): void {
  const own = (): Record<string | symbol, string> => currentCall.getStore()?.variables ?? {};
  process.env = new Proxy(process.env, {
    get: (env, name) => (Object.hasOwn(own(), name) ? own()[name] : Reflect.get(env, name)),
    set: (env, name, value) => Reflect.set(env, name, value),
    has: (env, name) => Object.hasOwn(own(), name) || name in env,
    ownKeys: (env) => [...new Set([...Reflect.ownKeys(env), ...Object.keys(own())])],
    getOwnPropertyDescriptor: (env, name) =>
      Reflect.getOwnPropertyDescriptor(own(), name) ?? Reflect.getOwnPropertyDescriptor(env, name),
  });
}
