// Agents that are any program which reads one JSON request and prints JSON lines.

import { pipeline } from 'node:stream/promises';
import type { AttemptResult, ErrorKind, Json, Metered } from '../../protocol/executor.ts';
import type { Attempt } from '../attempt.ts';
import { failed } from '../failure.ts';
import { jsonIn } from '../json.ts';
import type { Exit, ProcessTree } from '../process/process-tree.ts';
import { sandboxHint } from '../sandbox/hints.ts';
import { interruption, STOP_GRACE_MS } from '../step-process.ts';
import { jsonStringOf } from '../store/content-store.ts';
import { parseUsage } from '../usage.ts';
import {
  isExhausted,
  parseLine,
  type AgentAdapter,
  type AgentRequest,
  type Conversation,
} from './adapter.ts';
import { resolveArgv } from './installs.ts';

/** How long an agent at its allowance has to follow its last usage line with its result. */
const RESULT_GRACE_MS = 25;

export function commandAdapter(request: AgentRequest, written: string[]): AgentAdapter {
  const { argv, files } = resolveArgv(written, request.attempt.task.place.moduleFolder);
  return {
    command: { argv, sandbox: { mount: (mounts) => files.forEach((file) => mounts.reveal(file)) } },
    converse(tree) {
      // A program need not read its request.
      if (tree.stdin) pipeline(requestOf(request), tree.stdin).catch(() => {});
      return new CommandConversation(request.attempt, tree);
    },
  };
}

async function* requestOf({ attempt, job }: AgentRequest): AsyncGenerator<string> {
  const rest = { schema: attempt.task.schema, session: job.session?.id, answers: job.answers };
  const members = JSON.stringify(rest).slice(1, -1);
  yield '{"prompt":"';
  yield* jsonStringOf(attempt.host.home, job.prompt);
  yield `"${members && `,${members}`}}\n`;
}

class CommandConversation implements Conversation {
  readonly #attempt: Attempt;
  readonly #tree: ProcessTree;
  readonly #spent = { cost: 0n, tokens: 0n };
  #session: string | undefined;
  /** From the result or error line. */
  #ending: AttemptResult | undefined;
  #graceTimer: NodeJS.Timeout | undefined;
  #frozen = false;
  #stoppedWhileFrozen = false;

  constructor(attempt: Attempt, tree: ProcessTree) {
    this.#attempt = attempt;
    this.#tree = tree;
  }

  get #usage(): Metered {
    return { cost: String(this.#spent.cost), tokens: String(this.#spent.tokens) };
  }

  onLine(line: string): void {
    if (this.#ending) throw new Error('The agent printed more after its result.');
    const event = parseLine(line);
    if (event.type === 'result' || event.type === 'error') {
      this.#ending = event.type === 'result' ? this.#resultOf(event) : errorOf(event);
      this.#endGrace();
      return this.#thaw();
    }
    this.#endGrace();
    if (event.type === 'usage') return this.#meter(event);
    if (event.type === 'text' && typeof event.text === 'string') return this.#attempt.log.line(event.text);
    if (event.type !== 'session' || typeof event.id !== 'string' || event.id.length > 1024) {
      throw new Error('The agent printed a line that is no text, usage, session, result or error.');
    }
    this.#session = this.#attempt.redact(event.id);
    this.#attempt.report({ type: 'session', id: this.#session });
  }

  onExtend(): void {
    if (!isExhausted(this.#attempt, this.#spent) && !this.#attempt.stopRequested) this.#thaw();
  }

  onStop(): void {
    this.#stoppedWhileFrozen = this.#frozen;
    this.#tree.stop(STOP_GRACE_MS, () => {
      // Thawed, it could make another call before it acts on a gentler signal.
      if (this.#frozen) this.#tree.kill();
      else if (!this.#ending) this.#tree.signal('SIGTERM');
    });
  }

  conclude(exit: Exit): AttemptResult {
    clearTimeout(this.#graceTimer);
    return { ...this.#judge(exit), session: this.#session };
  }

  #judge(exit: Exit): AttemptResult {
    const ending = this.#ending;
    const usage = this.#usage;
    if (ending?.end === 'failed' || (ending && exit.code === 0)) return { ...ending, usage };
    if (exit.stopped) {
      const isFinal = ending !== undefined || this.#stoppedWhileFrozen;
      return { end: 'stopped', midEffect: !this.#stoppedWhileFrozen, usage: isFinal ? usage : undefined };
    }
    const problem = exit.code === 0 ? 'ended without a result line' : `exited with code ${exit.code}`;
    const message = `The agent ${problem}.${sandboxHint(this.#attempt.task, this.#attempt.log.tail)}`;
    return interruption(exit, 'The agent') ?? { ...failed('agent', message), exitCode: Number(exit.code) };
  }

  #meter(event: Record<string, unknown>): void {
    const usage = parseUsage(event);
    if (!usage) throw new Error('The agent printed a usage line without a cost in dollars and whole tokens.');
    this.#spent.cost += BigInt(usage.cost);
    this.#spent.tokens += BigInt(usage.tokens);
    if (isExhausted(this.#attempt, this.#spent) && !this.#frozen) {
      this.#graceTimer = setTimeout(() => this.#endGrace(), RESULT_GRACE_MS);
    } else {
      this.#attempt.report({ type: 'metered', usage: this.#usage });
    }
  }

  /** The figure is reported only now, as a stop in answer to it must find the agent finished or still. */
  #endGrace(): void {
    if (this.#graceTimer === undefined) return;
    clearTimeout(this.#graceTimer);
    this.#graceTimer = undefined;
    if (!this.#ending && isExhausted(this.#attempt, this.#spent)) {
      this.#frozen = true;
      this.#tree.signal('SIGSTOP');
    }
    this.#attempt.report({ type: 'metered', usage: this.#usage });
  }

  #thaw(): void {
    if (this.#frozen) this.#tree.signal('SIGCONT');
    this.#frozen = false;
  }

  #resultOf(event: Record<string, unknown>): AttemptResult {
    const output = event.output as Json | undefined;
    if (output === undefined) throw new Error('The agent printed a result line without an output.');
    const needsQuotes =
      this.#attempt.task.schema !== undefined && typeof output === 'string' && jsonIn(output) === undefined;
    return { end: 'succeeded', output: needsQuotes ? JSON.stringify(output) : output };
  }
}

function errorOf({ kind, message, retryAt }: Record<string, unknown>): AttemptResult {
  const errorKind: ErrorKind = kind === 'quota' || kind === 'auth' ? kind : 'agent';
  const time = typeof retryAt === 'string' ? Date.parse(retryAt) : retryAt;
  return {
    end: 'failed',
    error: {
      kind: errorKind,
      message: typeof message === 'string' ? message : 'The agent reported an error.',
    },
    retryAt: Number.isSafeInteger(time) ? Number(time) : undefined,
  };
}
