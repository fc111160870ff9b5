// The engine as the server sees it.

import { Access } from '../access/access.ts';
import { Refusal } from '../core/commands/ruling.ts';
import { ValueError } from '../core/outputs.ts';
import type { Command, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { ProbeRequest } from '../protocol/probe.ts';
import type { Query, QueryResults } from '../protocol/queries.ts';
import type { StepRequest } from '../protocol/step-api.ts';
import type { Challenge, StreamMessage } from '../protocol/views.ts';
import { WorkflowError } from '../workflow/problems.ts';
import { Commands, type EngineRequest } from './commands.ts';
import { Coordinator } from './coordinator.ts';
import { History } from './history.ts';
import type { Ports } from './ports.ts';
import { Queries } from './queries.ts';
import { waiverOf } from './waiver.ts';

/** Rethrows a refusal of the core or the compiler as one of the protocol. */
export function coded(error: unknown): never {
  if (error instanceof Refusal) throw new PraxisError(error.code, error.message);
  if (error instanceof WorkflowError) throw new PraxisError('INVALID_WORKFLOW', error.message);
  if (error instanceof ValueError) throw new PraxisError('WRONG_STATE', error.message);
  throw error;
}

export class Engine {
  readonly #coordinator: Coordinator;
  readonly #access: Access;
  readonly #commands: Commands;
  readonly #queries: Queries;
  readonly #history: History;

  private constructor(coordinator: Coordinator, access: Access) {
    this.#coordinator = coordinator;
    this.#access = access;
    this.#commands = new Commands(coordinator, access);
    this.#queries = new Queries(coordinator);
    this.#history = new History(coordinator);
  }

  static async open(ports: Ports): Promise<Engine> {
    const access = await Access.open(ports.store, () => ports.clock.now(), ports.cryptography);
    return new Engine(new Coordinator(ports), access);
  }

  async command(request: EngineRequest): Promise<CommandResult> {
    this.#assertRunning();
    return this.#commands.execute(request).catch(coded);
  }

  async challenge(command: Command): Promise<Challenge> {
    this.#assertRunning();
    return this.#commands.challenge(command).catch(coded);
  }

  /** `signal` is asked for only by a query that may wait. */
  async query(query: Query, signal: () => AbortSignal): Promise<QueryResults[Query['type']]> {
    this.#assertRunning();
    const queries = this.#queries;
    switch (query.type) {
      case 'wait':
        return queries.wait(query, signal());
      case 'history':
        return this.#history.page(await queries.row(query.workOrderId), query.cursor, query.limit);
      case 'logs':
        return { logs: await this.#history.logs(await queries.row(query.workOrderId), query.step) };
      case 'status':
        return queries.status(query);
      case 'why':
        return queries.why(query);
      case 'inputs':
        return queries.inputs(query);
      case 'probe':
        return this.#probe(query);
      case 'list':
        return queries.list(query);
      case 'diff':
        return queries.diff(query);
    }
  }

  /** The cursor `now` skips the past. */
  async events(
    workOrderId: string,
    from: string,
    signal: AbortSignal,
  ): Promise<{ cursor: string; messages: AsyncGenerator<StreamMessage> }> {
    this.#assertRunning();
    const row = await this.#queries.row(workOrderId);
    const cursor = from === 'now' ? await this.#history.end(row) : from;
    return { cursor, messages: this.#history.stream(row, cursor, signal) };
  }

  /** A request under a running attempt's token. */
  async step(token: string, request: StepRequest | { type: 'other'; what: string }): Promise<object> {
    const { supervisor, commits } = this.#coordinator;
    try {
      if (request.type !== 'propose') return supervisor.serve(token, request);
      const { live, attempt } = supervisor.holderOf(token);
      return { message: await this.#commands.proposeFor(live, attempt, request).catch(coded) };
    } finally {
      await commits.confirmed();
    }
  }

  async #probe(request: ProbeRequest): Promise<QueryResults['probe']> {
    const { ports, vault } = this.#coordinator;
    const { values, findings } = await vault.trySources(request);
    const { env, agents, thorough } = request;
    const probe = await ports.executor.probe({
      env,
      agents,
      thorough,
      credentials: { ...request.credentials, ...values },
    });
    return {
      ...probe,
      secrets: findings,
      owner: this.#access.ownerName,
      unconfinedBy: await waiverOf(ports.store),
    };
  }

  /** No attempt, timer, schedule or notice needs this process. */
  isIdle(): Promise<boolean> {
    return this.#coordinator.isIdle();
  }

  /** Steps with `stop: finish` are waited for, until `force` resolves. */
  stop(force: Promise<void>): Promise<void> {
    return this.#coordinator.stop(force);
  }

  #assertRunning(): void {
    if (this.#coordinator.stopped)
      throw new PraxisError('UNAVAILABLE', 'The coordinator is stopping. Try again in a moment.');
  }
}
