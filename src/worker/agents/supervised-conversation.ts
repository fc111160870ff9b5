// Stops and judges a program that is metered from outside: Codex and ACP agents.

import { knownAgent, type AttemptResult } from '../../protocol/executor.ts';
import type { Attempt } from '../attempt.ts';
import { failed } from '../failure.ts';
import type { Exit, ProcessTree } from '../process/process-tree.ts';
import { interruption, STOP_GRACE_MS } from '../step-process.ts';
import { TOOL_NAMES } from '../step-tools/launch.ts';
import { endedEarly, type AgentRequest, type Conversation } from './adapter.ts';
import type { Relay } from './relay/relay.ts';
import type { Setback } from './relay/setbacks.ts';
import { titleOf } from './installs.ts';
import { LOGIN_REMEDIES } from './logins.ts';
import { withoutFence } from './prompts.ts';
import { Turn } from './turn.ts';

/** How long the tools of the call that used up the allowance may run on after a stop. */
const WIND_DOWN_MS = 30_000;

/** One program's protocol, which fills in a `Turn`. */
export interface Dialogue {
  onLine(line: string): void;
  /** Asks the program to save its conversation and exit. */
  interrupt(): void;
}

export class SupervisedConversation implements Conversation {
  readonly #attempt: Attempt;
  readonly #program: AgentRequest['job']['program'];
  readonly #tree: ProcessTree;
  readonly #relay: Relay | undefined;
  readonly #turn: Turn;
  readonly #dialogue: Dialogue;
  #session: string | undefined;
  #windDown: NodeJS.Timeout | undefined;
  /** How things stood when the program was interrupted. */
  #halt: { isMidEffect: boolean; effectsBegun: number; setback?: Setback } | undefined;

  constructor(
    { attempt, job }: AgentRequest,
    tree: ProcessTree,
    relay: Relay | undefined,
    begin: (turn: Turn) => Dialogue,
  ) {
    this.#attempt = attempt;
    this.#program = job.program;
    this.#tree = tree;
    this.#relay = relay?.on('change', () => this.#review());
    this.#turn = new Turn(attempt.log).on('change', () => this.#review());
    this.#dialogue = begin(this.#turn);
  }

  onLine(line: string): void {
    this.#dialogue.onLine(line);
  }

  onExtend(): void {
    this.#relay?.proceed();
  }

  /** The call that used up the allowance is paid for, so its tools may finish, and nothing is left half done. */
  onStop(): void {
    if (!this.#relay?.isExhausted) return this.#interrupt();
    this.#windDown = setTimeout(() => this.#interrupt(), WIND_DOWN_MS);
    this.#review();
  }

  async conclude(exit: Exit): Promise<AttemptResult> {
    clearTimeout(this.#windDown);
    await this.#relay?.close();
    const usage = this.#relay ? this.#relay.finalUsage : this.#turn.usage;
    return { ...this.#judge(exit), session: this.#session, usage };
  }

  get #hasWorked(): boolean {
    return this.#relay ? this.#relay.calls > 0 : this.#turn.hasActed;
  }

  get #isMidEffect(): boolean {
    const isOwn = (name: string): boolean => TOOL_NAMES.some((own) => name.endsWith(own));
    const ordered = this.#relay?.orderedTools ?? [];
    // Codex may call a tool of Praxis from inside its scripting tool.
    return this.#turn.isMidEffect || (!this.#turn.isInOwnTool && !ordered.every(isOwn));
  }

  #review(): void {
    const { session, isInOwnTool, isMidEffect } = this.#turn;
    // Before a reply, the program may not have saved even the prompt, and a fresh start loses nothing.
    if (session !== undefined && this.#session === undefined && this.#hasWorked) {
      this.#session = this.#attempt.redact(session);
      this.#attempt.report({ type: 'session', id: this.#session });
    }
    // A program's word that a tool has ended can come after its next call.
    const isStill = isInOwnTool || (this.#relay?.isHolding === true && !isMidEffect);
    if (this.#relay?.isHopeless) this.#interrupt(this.#relay.setback);
    else if (this.#windDown && isStill) this.#interrupt();
  }

  #interrupt(setback?: Setback): void {
    const { ending, effectsBegun } = this.#turn;
    if (this.#halt) return;
    if (ending !== undefined) return this.#tree.stop(STOP_GRACE_MS, () => {});
    this.#halt = { isMidEffect: this.#isMidEffect, effectsBegun, setback };
    this.#tree.stop(STOP_GRACE_MS, () => this.#dialogue.interrupt());
  }

  #judge(exit: Exit): AttemptResult {
    const { ending, answer, effectsBegun } = this.#turn;
    const halt = this.#halt;
    if (halt && !halt.setback) {
      // The relay knows of a tool before it starts. Without one, the program's word may come late.
      const beganLate = !this.#relay && effectsBegun > halt.effectsBegun;
      return { end: 'stopped', midEffect: halt.isMidEffect || beganLate };
    }
    const title = titleOf(this.#program);
    // Programs report success after a failed call, so the relay's word comes first.
    const setback = halt?.setback ?? this.#relay?.setback ?? ending;
    const wasKilled = ending === undefined && !halt && interruption(exit, title) !== undefined;
    if (setback === undefined || wasKilled) return endedEarly(this.#attempt, exit, title);
    if (typeof setback === 'object') return this.#failure(setback);
    if (!this.#hasWorked) return failed('agent', `${title} ended without calling a model.`);
    return {
      end: 'succeeded',
      output: this.#attempt.task.schema === undefined ? answer : withoutFence(answer),
    };
  }

  #failure({ kind, message, retryAt }: Setback): AttemptResult {
    const known = knownAgent(this.#program);
    const remedy = kind === 'auth' && known ? ` ${LOGIN_REMEDIES[known]}` : '';
    return { end: 'failed', error: { kind, message: message + remedy }, retryAt };
  }
}
