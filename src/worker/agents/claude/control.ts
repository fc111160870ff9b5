// The requests and answers that travel on Claude Code's stdin.

import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ClaudeEvent, UsageByModel } from './events.ts';

type Answer = Extract<ClaudeEvent, { type: 'control_response' }>['response'];

/** In seconds, just inside what a timer can hold. An agent may wait for a person to raise a limit. */
const HOOK_TIMEOUT = 2_000_000;

export class Control {
  readonly #stdin: Writable;
  readonly #waiting = new Map<string, (answer: Answer) => void>();
  #lastId = 0;

  constructor(stdin: Writable) {
    this.#stdin = stdin;
  }

  /** Has the program ask before each tool runs, and before it takes their results to the model. */
  installHooks(): Promise<Answer> {
    const hook = [{ hookCallbackIds: ['praxis'], timeout: HOOK_TIMEOUT }];
    return this.#request({ subtype: 'initialize', hooks: { PreToolUse: hook, PostToolBatch: hook } });
  }

  /** The whole session's, earlier runs included. Undefined from a version that does not tell. */
  async sessionUsage(): Promise<UsageByModel | undefined> {
    const { response } = await this.#request({ subtype: 'get_usage' });
    return (response as { session?: { model_usage?: UsageByModel } } | undefined)?.session?.model_usage;
  }

  interrupt(): void {
    void this.#request({ subtype: 'interrupt' });
  }

  /** Without `approve`, the program's own rules still decide whether the tool runs. */
  allow(requestId: string, approve: boolean): void {
    const response = approve
      ? { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } }
      : {};
    this.#send({
      type: 'control_response',
      response: { subtype: 'success', request_id: requestId, response },
    });
  }

  refuse(requestId: string): void {
    this.#send({
      type: 'control_response',
      response: { subtype: 'error', request_id: requestId, error: 'Refused.' },
    });
  }

  /** `client_composed` keeps the program from reading `@file` and `/command` in it. */
  async prompt(escapedText: AsyncIterable<string>): Promise<void> {
    async function* line(): AsyncGenerator<string> {
      yield '{"type":"user","client_composed":true,"message":{"role":"user","content":"';
      yield* escapedText;
      yield '"}}\n';
    }
    await pipeline(line, this.#stdin, { end: false });
  }

  onAnswer(answer: Answer): void {
    this.#waiting.get(answer.request_id)?.(answer);
    this.#waiting.delete(answer.request_id);
  }

  close(): void {
    this.#stdin.end();
  }

  #request(request: object): Promise<Answer> {
    const id = `praxis-${++this.#lastId}`;
    this.#send({ type: 'control_request', request_id: id, request });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #send(message: object): void {
    if (this.#stdin.writable) this.#stdin.write(`${JSON.stringify(message)}\n`);
  }
}
