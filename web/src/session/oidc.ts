import type { Credential } from '../../../src/protocol/identity.ts';
import { begin } from './credentials.ts';

export const SIGNED_IN_PATH = '/signed-in';
export const VERIFIED_PATH = '/verified';
const PENDING_KEY = 'praxis.oidc';
const CHANNEL = 'praxis.verified';

export async function leaveForProvider(): Promise<void> {
  const { attempt, url } = await begin({ type: 'oidc', returnTo: location.origin + SIGNED_IN_PATH });
  sessionStorage.setItem(PENDING_KEY, JSON.stringify({ attempt, from: location.href }));
  location.assign(url!);
}

/** Also puts back the address at which the sign-in began. */
export function backFromProvider(): Credential {
  const pending = JSON.parse(sessionStorage.getItem(PENDING_KEY) ?? '{}') as {
    attempt?: string;
    from?: string;
  };
  const callback = location.search;
  sessionStorage.removeItem(PENDING_KEY);
  history.replaceState(null, '', pending.from ?? '/');
  if (!pending.attempt) throw new Error('That sign-in was not begun in this tab. Sign in again.');
  return { type: 'oidc', attempt: pending.attempt, callback };
}

let listening: BroadcastChannel | undefined;

/** In a window of its own, so that what is being decided stays as it is. That window may never answer. */
export async function verifyInWindow(): Promise<{ answered: Promise<Credential> }> {
  const { attempt, url } = await begin({
    type: 'oidc',
    returnTo: location.origin + VERIFIED_PATH,
    fresh: true,
  });
  listening?.close();
  const channel = (listening = new BroadcastChannel(CHANNEL));
  window.open(url, '_blank', 'popup,noopener,width=520,height=680');
  const answered = new Promise<Credential>((resolve) => {
    channel.onmessage = ({ data }: MessageEvent<string>) =>
      resolve({ type: 'oidc', attempt, callback: data });
  });
  return { answered };
}

export function answerFromWindow(): void {
  new BroadcastChannel(CHANNEL).postMessage(location.search);
  history.replaceState(null, '', VERIFIED_PATH);
  window.close();
}
