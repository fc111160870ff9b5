// A client that outlives coordinators: it sends until it is answered, and remembers what it was told.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  PraxisError,
  type Command,
  type CommandResult,
  type Proof,
  type Query,
  type QueryResults,
} from '../../../src/index.ts';
import type { CommandRequest } from '../../../src/protocol/commands.ts';
import type { HomeLayout } from '../../../src/protocol/home.ts';
import { sendOnce } from '../support/send-once.ts';

const RESEND_MS = 40;

export interface Acknowledgement {
  request: CommandRequest;
  result: CommandResult;
}

export class Caller {
  readonly acknowledged: Acknowledgement[] = [];
  /** Commands that had to be sent more than once. */
  resent = 0;
  readonly #home: HomeLayout;
  readonly #aborted: AbortSignal;

  constructor(home: HomeLayout, aborted: AbortSignal) {
    this.#home = home;
    this.#aborted = aborted;
  }

  async send<Result>(path: string, message: object): Promise<Result> {
    for (let sends = 1; ; sends++) {
      const result = await sendOnce<Result>(this.#home, path, message).catch(unlessUnavailable);
      if (result !== undefined) return result;
      if (sends === 1 && path === '/commands') this.resent++;
      await sleep(RESEND_MS, undefined, { signal: this.#aborted });
    }
  }

  async command(command: Command, proof?: Proof): Promise<CommandResult> {
    const request = { requestId: randomUUID(), command, proof };
    const result = await this.send<CommandResult>('/commands', request);
    this.acknowledged.push({ request, result });
    return result;
  }

  query<Q extends Query>(query: Q): Promise<QueryResults[Q['type']]> {
    return this.send('/queries', query);
  }

  async list(filter: 'all' | 'open'): Promise<QueryResults['list']['workOrders']> {
    const views: QueryResults['list']['workOrders'] = [];
    for (let cursor: string | undefined; ;) {
      const page = await this.query({ type: 'list', filter, cursor });
      views.push(...page.workOrders);
      cursor = page.nextCursor;
      if (cursor === undefined) return views;
    }
  }
}

/** That code asks for the message to be sent again. */
function unlessUnavailable(error: unknown): undefined {
  if (error instanceof PraxisError && error.code === 'UNAVAILABLE') return undefined;
  throw error;
}
