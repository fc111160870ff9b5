// Questions on a terminal. Load this file only when there is one.

import type { Key } from 'node:readline';
import * as clack from '@clack/prompts';
import { Abandoned } from '../failure.ts';
import { discardTypeAhead } from '../terminal/type-ahead.ts';

export interface Choice<Value extends string> {
  value: Value;
  label: string;
  hint?: string;
}

type Validate = (text: string) => string | undefined;

export class Prompts {
  /** While set, its abort withdraws the open question. */
  withdrawal: AbortSignal | undefined;
  readonly #output: NodeJS.WriteStream;

  constructor(output: NodeJS.WriteStream) {
    this.#output = output;
  }

  async choose<Value extends string>(
    message: string,
    choices: Choice<Value>[],
    initialValue?: NoInfer<Value>,
  ): Promise<Value> {
    const chosen = await this.#ask((common) =>
      clack.select<string>({ ...common, message, options: choices, initialValue }),
    );
    return chosen as Value;
  }

  confirm(message: string): Promise<boolean> {
    return this.#ask((common) => clack.confirm({ ...common, message, initialValue: false }));
  }

  text(message: string, validate?: Validate, initialValue?: string): Promise<string> {
    return this.#ask((common) =>
      clack.text({ ...common, message, initialValue, validate: (text) => validate?.(text ?? '') }),
    );
  }

  secret(message: string, validate: Validate): Promise<string> {
    return this.#ask((common) =>
      clack.password({ ...common, message, clearOnError: true, validate: (text) => validate(text ?? '') }),
    );
  }

  /** The library reports Escape and Ctrl-C alike, but only the second means "stop everything". */
  async #ask<Answer>(
    show: (common: clack.CommonOptions) => Promise<Answer | typeof clack.CANCEL_SYMBOL>,
  ): Promise<Answer> {
    await discardTypeAhead();
    let interrupted = false;
    const suspension = new AbortController();
    const watch = (_: string, key: Key): void => {
      interrupted ||= key.ctrl === true && key.name === 'c';
      if (!key.ctrl || key.name !== 'z' || process.platform === 'win32') return;
      // Hidden from `readline`, which would stop this process without its wrapper, and read no key afterwards.
      key.name = undefined;
      suspension.abort();
    };
    process.stdin.prependListener('keypress', watch);
    try {
      const signal = AbortSignal.any([suspension.signal, ...(this.withdrawal ? [this.withdrawal] : [])]);
      const answer = await show({ output: this.#output, signal });
      if (answer !== clack.CANCEL_SYMBOL) return answer;
      if (!suspension.signal.aborted) throw new Abandoned(interrupted);
    } finally {
      process.stdin.off('keypress', watch);
    }
    // The whole job, as the terminal would outside raw mode. This returns after `fg`.
    process.kill(0, 'SIGTSTP');
    return this.#ask(show);
  }
}

export function required(text: string): string | undefined {
  return text.trim() ? undefined : 'This cannot be empty. Escape leaves it for later.';
}

/** Turns a parser that throws into a check for a prompt. */
export function parsesWith(parse: (text: string) => unknown): Validate {
  return (text) => {
    try {
      parse(text);
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  };
}
