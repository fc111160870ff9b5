// What Claude Code has said and done so far, and what that makes of the step.

import type { AttemptResult, ErrorKind } from '../../../protocol/executor.ts';
import { failed } from '../../failure.ts';
import type { AttemptLog } from '../../store/log.ts';
import { LOGIN_REMEDIES } from '../logins.ts';
import type { ContentBlock, ResultEvent } from './events.ts';

const NEVER_CONNECTED = /ECONNREFUSED|ConnectionRefused|ENOTFOUND|EAI_AGAIN/;
const TOOL_SUBJECTS = ['command', 'file_path', 'pattern', 'url', 'query', 'description'];

export class Transcript {
  result: ResultEvent | undefined;
  /** Model calls that were answered in full. */
  calls = 0;
  /** The last call asked for nothing more. */
  turnEnded = false;
  /** When the provider's quota comes back. */
  retryAt: number | undefined;
  #lastText = '';
  #errorCode: string | undefined;

  noteMessage(blocks: ContentBlock[], errorCode: string | undefined, log: AttemptLog): void {
    this.#errorCode = errorCode;
    for (const { type, text, name, input } of blocks) {
      if (type === 'text' && text) log.line((this.#lastText = text));
      if (type !== 'tool_use') continue;
      const subject = TOOL_SUBJECTS.map((key) => input?.[key]).find((value) => typeof value === 'string');
      log.line(`${name}${subject === undefined ? '' : `: ${subject}`}`);
    }
  }

  /** The exit code and `subtype` can both say success after a failure, so neither is consulted. */
  success(answerOf: (structured: unknown) => unknown): AttemptResult | undefined {
    const { result } = this;
    if (!result || this.calls === 0) return undefined;
    const completed = !result.is_error && (result.terminal_reason ?? 'completed') === 'completed';
    // The program checks its cap after every reply, even the one that finishes the work.
    if (!completed && !(this.hitCeiling && this.turnEnded)) return undefined;
    if (result.structured_output !== undefined) {
      return { end: 'succeeded', output: JSON.stringify(answerOf(result.structured_output)) };
    }
    return { end: 'succeeded', output: (completed ? result.result : undefined) ?? this.#lastText };
  }

  /** The provider refused the last request, or never got it, which costs nothing. A dropped line may. */
  get wasTurnedAway(): boolean {
    const { terminal_reason: reason, api_error_status: status, result: said = '' } = this.result ?? {};
    const isUnsent = this.#errorCode === 'authentication_failed' || NEVER_CONNECTED.test(said);
    return reason === 'api_error' && (typeof status === 'number' || isUnsent);
  }

  get hitCeiling(): boolean {
    return this.result?.terminal_reason === 'budget_exhausted';
  }

  failure(result: ResultEvent): AttemptResult {
    if (!result.is_error && this.calls === 0)
      return failed('agent', 'Claude Code ended without calling a model.');
    const said =
      result.result || result.errors?.join(' ') || `Claude Code ended with ${result.terminal_reason}.`;
    const kind = this.#kindOf(result);
    const error = { kind, message: kind === 'auth' ? `${said} ${LOGIN_REMEDIES.claude}` : said };
    return { end: 'failed', error, retryAt: kind === 'quota' ? this.retryAt : undefined };
  }

  #kindOf({ api_error_status: status, terminal_reason: reason }: ResultEvent): ErrorKind {
    if (status === 401 || status === 403 || this.#errorCode === 'authentication_failed') return 'auth';
    if (status === 429 || status === 529 || this.#errorCode === 'rate_limit') return 'quota';
    return reason === 'structured_output_retry_exhausted' ? 'schema' : 'agent';
  }
}
