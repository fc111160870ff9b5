// Every address of the API, with the schemas of what it takes and gives.

import { z } from 'zod';
import { challengeRequest, commandRequest, commandResult } from './commands.ts';
import {
  attempt,
  attemptRequest,
  link,
  signedIn,
  signInMethods,
  signInRequest,
  verification,
} from './identity.ts';
import { query, queryResults } from './queries.ts';
import { capabilities, challenge, streamMessage } from './views.ts';

export interface Route {
  method: 'get' | 'post';
  /** Under the API's path, with `{name}` for a parameter. */
  path: string;
  summary: string;
  /** It needs no bearer token. */
  open?: true;
  /** The parameters of the query string, all optional, and what each means. */
  search?: Record<string, string>;
  takes?: z.ZodType;
  gives: z.ZodType | 'bytes' | 'redirect';
  /** It gives server-sent events, each with such a value as its data. */
  streams?: true;
}

export const ROUTES = {
  capabilities: {
    method: 'get',
    path: '/capabilities',
    summary: 'What this server speaks. It refuses what the caller requires and it lacks.',
    search: {
      protocol: 'The protocol that the caller speaks',
      schemaVersion: 'The version of its messages',
      requires: 'The features that it needs, with commas between',
    },
    gives: capabilities,
  },
  openApi: { method: 'get', path: '/openapi.json', summary: 'This document.', gives: z.looseObject({}) },
  command: {
    method: 'post',
    path: '/commands',
    summary: 'Applies a command once, and answers when it is durable.',
    takes: commandRequest,
    gives: commandResult,
  },
  query: {
    method: 'post',
    path: '/queries',
    summary: 'Answers a query. QueryResults names the result of each type.',
    takes: query,
    gives: z.union([...new Set(Object.values(queryResults))]),
  },
  challenge: {
    method: 'post',
    path: '/approval-challenges',
    summary: 'What a human must see for a command, and the one-use challenge that goes with it.',
    takes: challengeRequest,
    gives: challenge,
  },
  events: {
    method: 'get',
    path: '/events',
    summary: "A work order's history and then all that happens; or, of all work orders, which have changed.",
    search: {
      workOrderId: 'Without it, the stream only names the work orders that change from now on',
      cursor: 'The id of the last event seen, or "now". The header Last-Event-ID takes its place',
    },
    gives: streamMessage,
    streams: true,
  },
  artifact: {
    method: 'get',
    path: '/artifacts/{digest}',
    summary: 'An artifact or a stored output, by its SHA-256.',
    search: { offset: 'The first byte to send' },
    gives: 'bytes',
  },
  log: {
    method: 'get',
    path: '/logs/{attemptId}',
    summary: 'What an attempt has printed so far.',
    search: { offset: 'The first byte to send' },
    gives: 'bytes',
  },
  signInMethods: {
    method: 'get',
    path: '/sign-in',
    summary: 'The ways to sign in at this address.',
    open: true,
    gives: signInMethods,
  },
  attempt: {
    method: 'post',
    path: '/sign-in/attempts',
    summary: 'Begins a passkey or OIDC exchange.',
    open: true,
    takes: attemptRequest,
    gives: attempt,
  },
  oidcCallback: {
    method: 'get',
    path: '/sign-in/callback',
    summary: "The redirect URI for the OIDC provider. It passes the browser on to the attempt's returnTo.",
    open: true,
    gives: 'redirect',
  },
  signIn: {
    method: 'post',
    path: '/sign-in',
    summary: 'Gives a bearer token for a credential.',
    open: true,
    takes: signInRequest,
    gives: signedIn,
  },
  verify: {
    method: 'post',
    path: '/verifications',
    summary: 'Verifies a human, for the decisions of the next five minutes.',
    takes: signInRequest,
    gives: verification,
  },
  link: {
    method: 'post',
    path: '/links',
    summary: 'A one-use link that opens the console as the caller.',
    gives: link,
  },
} as const satisfies Record<string, Route>;
