import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Command, CommandOf, CommandResult, Proof } from '../protocol/commands.ts';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { homeLayout, type HomeLayout } from '../protocol/home.ts';
import type { Query, QueryResults } from '../protocol/queries.ts';
import type { Challenge, Status, StreamMessage } from '../protocol/views.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { ensureCoordinator, findCoordinator, homeFolder, stepEndpoint } from './coordinator.ts';
import { borrow, starterEnvironment } from './environment.ts';
import { check, pin } from '../pin/pin.ts';
import { ConnectionLost, lost, Transport, type Endpoint } from './transport.ts';

const MAX_SENDS = 5;
const MAX_REMEMBERED_DEFINITIONS = 64;

export interface ConnectOptions {
  /** Defaults to `$PRAXIS_HOME`, then to the platform's data folder. */
  home?: string;
}

export interface RunOptions {
  inputs?: Record<string, Json>;
  cwd?: string;
  /** Starting again with the same id gives the same work order. */
  requestId?: string;
}

export interface CommandOptions {
  requestId?: string;
  proof?: Proof;
  credentials?: Record<string, string>;
}

/** A workflow that has been read, pinned and checked, ready for `start`, `schedule` or `rerun`. */
export interface Prepared extends Pick<CommandOf<'start'>, 'definition' | 'origin'> {
  credentials: Record<string, string>;
}

export class Praxis {
  readonly home: HomeLayout;
  #transport: Promise<Transport> | undefined;
  /** Set inside an agent's step, which has its attempt's token and nothing more. */
  readonly #step: Endpoint | undefined;
  #closed = false;
  /** What each checked definition borrows, so that starting it again needs no second compilation. */
  readonly #borrowed = new Map<string, string[]>();

  constructor(options: ConnectOptions = {}) {
    this.home = homeLayout(homeFolder(options.home));
    this.#step = options.home || process.env.PRAXIS_HOME ? undefined : stepEndpoint();
  }

  /** Whether requests go under an agent's token, with no home. */
  get isInStep(): boolean {
    return this.#step !== undefined;
  }

  async prepare(
    workflow: string | object,
    cwd: string = process.cwd(),
    inputs?: Record<string, Json>,
  ): Promise<Prepared> {
    const folder = existingFolder(cwd);
    const pinned = await pin(workflow, folder, inputs);
    const key = JSON.stringify(pinned.definition);
    const names = this.#borrowed.get(key) ?? (await check(pinned)).credentials;
    if (this.#borrowed.size >= MAX_REMEMBERED_DEFINITIONS) this.#borrowed.clear();
    this.#borrowed.set(key, names);
    const origin = { cwd: folder, folder: pinned.folder, env: starterEnvironment() };
    return { definition: pinned.definition, origin, credentials: borrow(names) };
  }

  async run(workflow: string | object, options: RunOptions = {}): Promise<Work> {
    const { credentials, ...source } = await this.prepare(workflow, options.cwd, options.inputs);
    const start: Command = { type: 'start', ...source, inputs: options.inputs ?? {} };
    const { workOrderId } = await this.command(start, { requestId: options.requestId, credentials });
    return this.work(workOrderId!);
  }

  work(workOrderId: string): Work {
    return new Work(this, workOrderId);
  }

  command(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    const body = JSON.stringify({ ...options, requestId: options.requestId ?? randomUUID(), command });
    return this.#send((transport) => transport.json('/commands', body));
  }

  query<Q extends Query>(query: Q, signal?: AbortSignal): Promise<QueryResults[Q['type']]> {
    return this.#send((transport) => transport.json('/queries', JSON.stringify(query), signal), signal);
  }

  /** What a human must see in order to decide `command`, and the one-use challenge that goes with it. */
  challenge(command: Command): Promise<Challenge> {
    return this.#send((transport) => transport.json('/approval-challenges', JSON.stringify({ command })));
  }

  /** The bytes of an artifact or a stored output. */
  artifact(digest: string): Promise<Readable> {
    return this.#send((transport) => transport.open(`/artifacts/${encodeURIComponent(digest)}`));
  }

  /** What an attempt has printed, from byte `offset` on. */
  log(attemptId: string, offset = 0): Promise<Readable> {
    return this.#send((transport) =>
      transport.open(`/logs/${encodeURIComponent(attemptId)}?offset=${offset}`),
    );
  }

  /** The history after `cursor` (`'now'` skips the past), then all that happens, with no gap across restarts. */
  async *events(
    workOrderId: string,
    options: { cursor?: string; signal: AbortSignal },
  ): AsyncGenerator<StreamMessage> {
    let cursor = options.cursor ?? '';
    while (!options.signal.aborted) {
      try {
        const path = `/events?${new URLSearchParams({ workOrderId, cursor }).toString()}`;
        const response = await this.#send(
          (transport) => transport.open(path, undefined, options.signal),
          options.signal,
        );
        for await (const line of linesOf(response)) {
          if (line.startsWith('id: ')) cursor = line.slice('id: '.length);
          if (!line.startsWith('data: {')) continue;
          const message = JSON.parse(line.slice('data: '.length)) as StreamMessage | ErrorBody;
          if ('error' in message) throw new PraxisError(message.error.code, message.error.message);
          yield message;
        }
      } catch (error) {
        if (!options.signal.aborted && !(error instanceof ConnectionLost)) throw error;
      }
    }
  }

  /** The process id of this home's coordinator, if one runs. It starts none. */
  async coordinatorPid(): Promise<number | undefined> {
    return (await findCoordinator(this.home))?.pid;
  }

  /** Ends the coordinator and waits until it is gone. False if none ran. */
  async stop(options: { force?: boolean } = {}): Promise<boolean> {
    const endpoint = this.#step ?? (await findCoordinator(this.home));
    if (!endpoint) return false;
    const transport = new Transport(endpoint);
    const body = JSON.stringify({ requestId: randomUUID(), command: { type: 'stop', ...options } });
    await transport.json('/commands', body).finally(() => transport.close());
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#transport?.catch(() => undefined))?.close();
  }

  async #endpoint(): Promise<Endpoint> {
    return this.#step ?? ensureCoordinator(this.home);
  }

  /** Sending again is safe: queries change nothing, and commands carry their request id. */
  async #send<Result>(
    send: (transport: Transport) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    for (let sends = 1; ; sends++) {
      signal?.throwIfAborted();
      if (this.#closed) throw new PraxisError('UNAVAILABLE', 'This client is closed. Call connect() again.');
      const connecting = (this.#transport ??= this.#endpoint().then((found) => new Transport(found)));
      const began = Date.now();
      try {
        return await send(await connecting);
      } catch (error) {
        const broken = error instanceof ConnectionLost || !(await connecting.catch(() => false));
        if (broken && !signal?.aborted && this.#transport === connecting) this.#transport = undefined;
        if (!(error instanceof ConnectionLost)) throw error;
        // A long wait may outlive any number of coordinators.
        if (Date.now() - began > 1000) sends = 0;
        if (sends >= MAX_SENDS) {
          throw new PraxisError('UNAVAILABLE', `${error.message} Its log is ${this.home.coordinatorLog}.`);
        }
      }
    }
  }
}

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
    return borrow((await this.status({ limit: 1 })).credentials);
  }
}

/** The coordinator is found, or started, by the first request. */
export function connect(options?: ConnectOptions): Promise<Praxis> {
  return Promise.resolve(new Praxis(options));
}

async function* linesOf(stream: Readable): AsyncGenerator<string> {
  try {
    yield* createInterface({ input: stream, crlfDelay: Infinity });
  } catch (error) {
    lost(error);
  } finally {
    stream.destroy();
  }
}

function existingFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    throw new PraxisError('INVALID_INPUT', `The folder ${path} does not exist. Give an existing one as cwd.`);
  }
}
