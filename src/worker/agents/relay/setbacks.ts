// Why a model call came to nothing.

import type { IncomingHttpHeaders } from 'node:http';
import { objectIn } from '../../json.ts';
import type { StreamError } from './dialects.ts';

export interface Setback {
  kind: 'auth' | 'quota' | 'agent';
  message: string;
  /** When the quota comes back. */
  retryAt?: number;
}

const MAX_QUOTED_CHARACTERS = 1000;

export function refusalOf(status: number, headers: IncomingHttpHeaders, body: string): Setback {
  const message = `The provider answered HTTP ${status}: ${explanationIn(body)}`;
  // Google answers a wrong key with 400.
  if (status === 401 || status === 403 || body.includes('API_KEY_INVALID')) return { kind: 'auth', message };
  if (status !== 429 && status !== 529) return { kind: 'agent', message };
  return { kind: 'quota', message, retryAt: resetTime(headers['retry-after'], body) };
}

/** For a reply that began well. */
export function breakOf({ type, code, message }: StreamError = {}): Setback {
  const isQuota = /rate_limit|overloaded|quota|429/.test(`${type} ${code}`);
  return {
    kind: isQuota ? 'quota' : 'agent',
    message: `The model's reply broke off. ${message ?? ''}`.trim(),
  };
}

function explanationIn(body: string): string {
  const { message } = (objectIn(body)?.error ?? {}) as { message?: unknown };
  if (typeof message === 'string') return message;
  // Cutting a long one could leave half a secret, which masking would miss.
  return body.length > MAX_QUOTED_CHARACTERS ? 'a long page.' : body.trim();
}

function resetTime(retryAfter: string | undefined, body: string): number | undefined {
  // A ChatGPT subscription gives the time in the body, and Google the delay.
  const resetsAt = /"resets_at"\s*:\s*(\d+)/.exec(body)?.[1];
  if (resetsAt) return Number(resetsAt) * 1000;
  const delay = retryAfter ?? /"retryDelay"\s*:\s*"([\d.]+)s"/.exec(body)?.[1];
  if (delay === undefined) return undefined;
  const time = /^[\d.]+$/.test(delay) ? Date.now() + Math.ceil(Number(delay) * 1000) : Date.parse(delay);
  return Number.isSafeInteger(time) ? time : undefined;
}
