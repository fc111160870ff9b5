import type { CommandResult } from '../protocol/commands.ts';
import type { Status } from '../protocol/views.ts';
import type { Json } from '../workflow/vocabulary.ts';
import type { Praxis } from './client.ts';

/** A handle on one work order. */
export class Work {
  readonly id: string;
  readonly #praxis: Praxis;

  constructor(praxis: Praxis, id: string) {
    this.#praxis = praxis;
    this.id = id;
  }

  status(page: { cursor?: string; limit?: number } = {}): Promise<Status> {
    return this.#praxis.query({ type: 'status', workOrderId: this.id, ...page });
  }

  /** Resolves once nothing more can happen without a human or a signal. */
  wait(options: { signal?: AbortSignal } = {}): Promise<Status> {
    return this.#praxis.query({ type: 'wait', workOrderId: this.id }, options.signal);
  }

  pause(step?: string): Promise<CommandResult> {
    return this.#praxis.command({ type: 'pause', workOrderId: this.id, step });
  }

  async resume(step?: string): Promise<CommandResult> {
    return this.#praxis.command(
      { type: 'resume', workOrderId: this.id, step },
      { credentials: await this.credentials() },
    );
  }

  cancel(step?: string): Promise<CommandResult> {
    return this.#praxis.command({ type: 'cancel', workOrderId: this.id, step });
  }

  signal(name: string, data?: Json): Promise<CommandResult> {
    return this.#praxis.command({ type: 'signal', workOrderId: this.id, name, data });
  }

  /** The present values of the variables that this work order borrows, to send with a command that moves it. */
  async credentials(): Promise<Record<string, string>> {
    return this.#praxis.lend((await this.status({ limit: 1 })).credentials);
  }
}
