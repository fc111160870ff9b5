import { token } from '../api/token.ts';

/** A verification of the last five minutes, as far as this page knows. It is never stored. */
let session: string | undefined;

export const currentSession = (): string | undefined => session;

export function keepSession(value: string | undefined): void {
  session = value;
}

token.subscribe(() => keepSession(undefined));
