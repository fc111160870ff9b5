import { inherited, variablesIn } from '../protocol/environment.ts';

/** The named variables that are set in this process. */
export function borrow(names: readonly string[]): Record<string, string> {
  return variablesIn(process.env, names);
}

export function starterEnvironment(): Record<string, string> {
  return inherited(process.env);
}
