// Steers one run of Claude Code. The program asks before it runs a tool and before its next model call, and
// is answered only while there is allowance left, so an agent at its limit waits with nothing half done.

import type { AttemptResult } from '../../../protocol/executor.ts';
import type { Attempt } from '../../attempt.ts';
import { failed, messageOf } from '../../failure.ts';
import type { Exit, ProcessTree } from '../../process/process-tree.ts';
import { endedEarly, isExhausted, parseLine, type Conversation } from '../adapter.ts';
import { OWN_TOOL_PREFIX } from './arguments.ts';
import { Control } from './control.ts';
import { ANSWER_TOOL, type ApiEvent, type ClaudeEvent, type HookInput, type ResultEvent } from './events.ts';
import { Meter } from './meter.ts';
import { Transcript } from './transcript.ts';

const INTERRUPT_GRACE_MS = 5000;

export interface Opening {
  /** Escaped as the inside of a JSON string. */
  prompt: AsyncIterable<string>;
  hasHistory: boolean;
  /** The tools of the repository's MCP servers may run. Their names are not known beforehand. */
  approvesServers: boolean;
  answerOf: (structured: unknown) => unknown;
}

export class ClaudeConversation implements Conversation {
  readonly #attempt: Attempt;
  readonly #tree: ProcessTree;
  readonly #opening: Opening;
  readonly #control: Control;
  readonly #meter: Meter;
  readonly #transcript = new Transcript();
  readonly #heldHooks = new Map<string, HookInput>();
  readonly #runningTools = new Set<string>();
  /** Replies that have begun, by the sub-agent that they are for. */
  readonly #replies = new Map<string, { model: string; usage: object }>();
  #requestSent = false;
  #lastReplyBroke = false;
  #usageQuestions = 0;
  #answerTool: string | undefined;
  #prompted = false;
  #frozen = false;
  #stoppedMidTool = false;
  #session: string | undefined;
  #openingError: string | undefined;

  constructor(attempt: Attempt, tree: ProcessTree, opening: Opening) {
    if (!tree.stdin) throw new Error('Claude Code has no stdin.');
    this.#attempt = attempt;
    this.#tree = tree;
    this.#meter = new Meter(attempt.host.prices);
    this.#opening = opening;
    this.#control = new Control(tree.stdin);
    this.#open().catch((error: unknown) => {
      this.#openingError = messageOf(error);
      tree.kill();
    });
  }

  onLine(line: string): void {
    this.#handle(parseLine(line) as ClaudeEvent);
    this.#proceed();
  }

  onExtend(): void {
    this.#proceed();
  }

  onStop(): void {
    this.#stoppedMidTool = this.#runningTools.size > 0;
    this.#tree.stop(INTERRUPT_GRACE_MS, () => {
      if (!this.#prompted) return this.#tree.kill();
      if (this.#isFinishing) return;
      this.#control.interrupt();
      this.#tree.signal('SIGCONT');
    });
  }

  conclude(exit: Exit): AttemptResult {
    const { result } = this.#transcript;
    const inFlight = this.#requestSent || this.#replies.size > 0 || this.#lastReplyBroke;
    const isFinal = !inFlight && (result !== undefined || exit.stopped || !this.#prompted);
    return { ...this.#judge(exit), session: this.#session, usage: isFinal ? this.#meter.usage : undefined };
  }

  get #isFinishing(): boolean {
    return this.#transcript.turnEnded || this.#answerTool !== undefined;
  }

  async #open(): Promise<void> {
    const { error } = await this.#control.installHooks();
    if (error !== undefined) throw new Error(`This Claude Code cannot be metered (${error}). Update it.`);
    if (this.#opening.hasHistory) this.#meter.startFrom((await this.#control.sessionUsage()) ?? {});
    await this.#control.prompt(this.#opening.prompt);
    this.#prompted = true;
  }

  #handle(event: ClaudeEvent): void {
    switch (event.type) {
      case 'system':
        return this.#onSystem(event);
      case 'stream_event':
        return this.#onApiEvent(event.event, event.parent_tool_use_id ?? '');
      case 'assistant':
      case 'user':
        return this.#onMessage(event);
      case 'control_request':
        return this.#onRequest(event.request_id, event.request.input);
      case 'control_cancel_request':
        return void this.#heldHooks.delete(event.request_id);
      case 'control_response':
        return this.#control.onAnswer(event.response);
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        if (status === 'rejected' && resetsAt !== undefined) this.#transcript.retryAt = resetsAt * 1000;
        return;
      }
      case 'result':
        return this.#onResult(event);
    }
  }

  #onSystem(event: Extract<ClaudeEvent, { type: 'system' }>): void {
    if (event.subtype === 'init' && this.#session === undefined) {
      this.#session = event.session_id;
      this.#attempt.report({ type: 'session', id: event.session_id });
    } else if (event.subtype === 'api_retry') {
      this.#endReply('', undefined);
      this.#attempt.log.line(`The model call failed (${event.error}), and is tried again.`);
    } else if (event.status === 'requesting') {
      this.#requestSent = true;
      this.#transcript.turnEnded = false;
      // A call with no tool before it, such as the rest of a long reply, passes no hook.
      if (this.#transcript.calls > 0 && isExhausted(this.#attempt, this.#meter.spent)) this.#freeze();
    }
  }

  #onApiEvent({ type, message, delta, usage }: ApiEvent, speaker: string): void {
    if (type === 'message_start' || type === 'message_stop') this.#endReply(speaker, undefined);
    if (type === 'message_start' && message) {
      this.#replies.set(speaker, { model: message.model, usage: { ...message.usage } });
    }
    const reply = this.#replies.get(speaker);
    if (type !== 'message_delta' || !reply) return;
    Object.assign(
      reply.usage,
      Object.fromEntries(Object.entries(usage ?? {}).filter(([, count]) => count !== null)),
    );
    // The program makes up a delta with no reason for a reply that it abandons.
    if (delta?.stop_reason) this.#endReply(speaker, delta.stop_reason);
  }

  /** A reply without a reason broke off, and is charged for what is known of it. */
  #endReply(speaker: string, reason: string | undefined): void {
    const reply = this.#replies.get(speaker);
    if (!reply) return;
    this.#replies.delete(speaker);
    this.#lastReplyBroke = reason === undefined;
    this.#meter.addCall(reply.model, reply.usage, this.#lastReplyBroke);
    if (!this.#lastReplyBroke) this.#transcript.calls++;
    if (speaker === '') {
      this.#requestSent = false;
      this.#transcript.turnEnded = reason === 'end_turn';
    }
    if (this.#meter.isProvisional) void this.#askForUsage();
    else this.#reportUsage();
  }

  #onMessage({ type, message, error }: Extract<ClaudeEvent, { type: 'assistant' | 'user' }>): void {
    const blocks = typeof message.content === 'string' ? [] : message.content;
    if (type === 'assistant') return this.#transcript.noteMessage(blocks, error, this.#attempt.log);
    for (const { tool_use_id: id = '', is_error: isError } of blocks) {
      this.#runningTools.delete(id);
      if (id === this.#answerTool && isError) this.#answerTool = undefined;
    }
  }

  #onRequest(id: string, hook: HookInput | undefined): void {
    if (!hook) return this.#control.refuse(id);
    if (hook.tool_name === ANSWER_TOOL) this.#answerTool = hook.tool_use_id;
    this.#heldHooks.set(id, hook);
    // A sub-agent's calls show only in the program's totals.
    if (hook.agent_id !== undefined) void this.#askForUsage();
  }

  #onResult(result: ResultEvent): void {
    this.#transcript.result = result;
    if (this.#transcript.wasTurnedAway) this.#requestSent = false;
    if (result.model_usage_since_last_result) this.#meter.settleRun(result.model_usage_since_last_result);
    else this.#meter.settleSession(result.modelUsage ?? {});
    this.#control.close();
  }

  async #askForUsage(): Promise<void> {
    this.#usageQuestions++;
    const session = await this.#control.sessionUsage();
    this.#usageQuestions--;
    if (this.#transcript.result) return;
    if (session) this.#meter.settleSession(session);
    this.#reportUsage();
    this.#proceed();
  }

  #reportUsage(): void {
    this.#attempt.report({ type: 'metered', usage: this.#meter.usage });
  }

  #freeze(): void {
    if (this.#attempt.stopRequested || this.#usageQuestions > 0) return;
    this.#frozen = true;
    this.#tree.signal('SIGSTOP');
  }

  /** Lets the program go on, as far as the allowance permits. The hand-over of its answer is always free. */
  #proceed(): void {
    const isPriced = this.#replies.size === 0 && this.#usageQuestions === 0;
    const mayWork = !this.#attempt.stopRequested && !isExhausted(this.#attempt, this.#meter.spent);
    if (this.#frozen && (mayWork || this.#transcript.result)) {
      this.#frozen = false;
      this.#tree.signal('SIGCONT');
    }
    for (const [id, hook] of this.#heldHooks) {
      const isAnswer = this.#answerTool !== undefined && (hook.tool_name ?? ANSWER_TOOL) === ANSWER_TOOL;
      if (!isAnswer && !(isPriced && mayWork)) continue;
      const { tool_name: name = '', tool_use_id: toolId } = hook;
      if (!isAnswer && toolId !== undefined && !name.startsWith(OWN_TOOL_PREFIX))
        this.#runningTools.add(toolId);
      this.#heldHooks.delete(id);
      this.#control.allow(id, this.#opening.approvesServers && name.startsWith('mcp__'));
    }
  }

  #judge(exit: Exit): AttemptResult {
    const transcript = this.#transcript;
    const success = transcript.success(this.#opening.answerOf);
    if (success) return success;
    if (exit.stopped || transcript.hitCeiling) {
      return { end: 'stopped', midEffect: this.#stoppedMidTool || this.#runningTools.size > 0 };
    }
    if (transcript.result) return transcript.failure(transcript.result);
    if (this.#openingError !== undefined) return failed('agent', this.#openingError);
    return endedEarly(this.#attempt, exit, 'Claude Code');
  }
}
