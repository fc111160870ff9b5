// What an agent's program has said and done in one attempt.

import { EventEmitter } from 'node:events';
import type { Metered } from '../../protocol/executor.ts';
import type { AttemptLog } from '../store/log.ts';
import type { Setback } from './relay/setbacks.ts';

/** Emits `change` when the conversation has been named, or has got further. */
export class Turn extends EventEmitter<{ change: [] }> {
  /** The text since the last tool call. */
  answer = '';
  /** The program's own word on how it ended. */
  ending: 'completed' | Setback | undefined;
  /** The program's own final figure, for when there is no relay. */
  usage: Metered | undefined;
  session: string | undefined;
  hasActed = false;
  /** Counts the tools that can have an effect, which those of Praxis cannot. */
  effectsBegun = 0;
  readonly #running = new Map<string, { isOwn: boolean }>();
  readonly #log: AttemptLog;
  #lineIsOpen = false;

  constructor(log: AttemptLog) {
    super();
    this.#log = log;
  }

  get isMidEffect(): boolean {
    return this.#running.values().some(({ isOwn }) => !isOwn);
  }

  get isInOwnTool(): boolean {
    return this.#running.size > 0 && !this.isMidEffect;
  }

  isRunning(id: string): boolean {
    return this.#running.has(id);
  }

  name(session: string): void {
    this.session = session;
    this.emit('change');
  }

  say(text: string): void {
    if (text === '') return;
    this.answer += text;
    this.#lineIsOpen = !text.endsWith('\n');
    this.#log.write('text', Buffer.from(text));
    this.#act();
  }

  /** What follows is a new message. */
  endMessage(): void {
    this.answer = '';
    this.#closeLine();
  }

  note(text: string): void {
    this.#closeLine();
    this.#log.line(text);
  }

  /** `isOwn` marks the tools of Praxis. */
  beginTool(id: string, isOwn: boolean): void {
    this.endMessage();
    this.#running.set(id, { isOwn });
    if (!isOwn) this.effectsBegun++;
    this.#act();
  }

  endTool(id: string): void {
    this.#running.delete(id);
    this.emit('change');
  }

  end(ending: 'completed' | Setback): void {
    this.ending ??= ending;
    this.#closeLine();
  }

  #act(): void {
    this.hasActed = true;
    this.emit('change');
  }

  #closeLine(): void {
    if (this.#lineIsOpen) this.#log.write('text', Buffer.from('\n'));
    this.#lineIsOpen = false;
  }
}
