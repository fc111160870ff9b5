import type { Readable } from 'node:stream';
import type { Command, CommandOf, CommandRequest, CommandResult } from '../protocol/commands.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type {
  Attempt,
  AttemptRequest,
  Credential,
  Link,
  SignedIn,
  SignInMethods,
  Verification,
} from '../protocol/identity.ts';
import type { Query, QueryResults } from '../protocol/queries.ts';
import { PROTOCOL, SCHEMA_VERSION } from '../protocol/version.ts';
import type { Capabilities, Challenge, ChangeNotice, StreamMessage } from '../protocol/views.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { Connection, type ConnectOptions } from './connection.ts';
import { findCoordinator } from './coordinator.ts';
import { borrow, starterEnvironment } from './environment.ts';
import { streamed } from './streams.ts';
import { ConnectionLost, Transport } from './transport.ts';
import { Work } from './work.ts';

const MAX_REMEMBERED_DEFINITIONS = 64;

/** Loaded by the first workflow, so that a command which only looks starts sooner. */
let pinning: [typeof import('../pin/pin.ts'), typeof import('../pin/files.ts')] | undefined;

/** Ids that rise keep the store's index of receipts compact. */
const newRequestId = (): string => `${Date.now().toString(36)}-${crypto.randomUUID()}`;

export interface RunOptions {
  inputs?: Record<string, Json>;
  cwd?: string;
  /** With a URL: the folder to work in on the server, if it is not `cwd`. The workflow is read here. */
  serverCwd?: string;
  /** Starting again with the same id gives the same work order. */
  requestId?: string;
  /** The variables that it may borrow. A home's coordinator gets those of this process by default, and a URL none. */
  credentials?: Record<string, string>;
}

export type CommandOptions = Partial<
  Pick<CommandRequest, 'requestId' | 'proof' | 'credentials' | 'expectedRevision' | 'requires'>
>;

/** A workflow that has been read, pinned and checked, ready for `start`, `schedule` or `rerun`. */
export interface Prepared extends Pick<CommandOf<'start'>, 'definition' | 'origin'> {
  credentials: Record<string, string>;
}

export class Praxis {
  readonly #connection: Connection;
  /** What each checked definition borrows, so that starting it again needs no second compilation. */
  readonly #borrowed = new Map<string, string[]>();

  constructor(options: ConnectOptions = {}) {
    this.#connection = new Connection(options);
  }

  get home(): HomeLayout {
    return this.#connection.home;
  }

  /** Undefined for the coordinator of a home. */
  get url(): string | undefined {
    return this.#connection.url;
  }

  /** Whether requests go under a step's token, with no home. */
  get isInStep(): boolean {
    return this.#connection.fixed !== undefined && this.url === undefined;
  }

  /** The values of these variables, for a command's `credentials`. None leaves this process for a URL unasked. */
  lend(names: readonly string[]): Record<string, string> {
    return this.url ? {} : borrow(names);
  }

  /** Where work starts from. This process's `PATH` and home would mean nothing to a server elsewhere. */
  origin(cwd: string, folder: string, serverCwd?: string): Prepared['origin'] {
    return this.url
      ? { cwd: serverCwd ?? cwd, folder: serverCwd ?? folder }
      : { cwd, folder, env: starterEnvironment() };
  }

  async prepare(
    workflow: string | object,
    cwd: string = process.cwd(),
    inputs?: Record<string, Json>,
    serverCwd?: string,
  ): Promise<Prepared> {
    pinning ??= await Promise.all([import('../pin/pin.ts'), import('../pin/files.ts')]);
    const [{ pin, check }, { existingFolder }] = pinning;
    const folder = existingFolder(cwd);
    const pinned = await pin(workflow, folder, inputs);
    const key = JSON.stringify(pinned.definition);
    const names = this.#borrowed.get(key) ?? (await check(pinned)).credentials;
    if (this.#borrowed.size >= MAX_REMEMBERED_DEFINITIONS) this.#borrowed.clear();
    this.#borrowed.set(key, names);
    return {
      definition: pinned.definition,
      origin: this.origin(folder, pinned.folder, serverCwd),
      credentials: this.lend(names),
    };
  }

  async run(workflow: string | object, options: RunOptions = {}): Promise<Work> {
    const { cwd, inputs, serverCwd, requestId } = options;
    const { credentials, ...source } = await this.prepare(workflow, cwd, inputs, serverCwd);
    const start: Command = { type: 'start', ...source, inputs: inputs ?? {} };
    const { workOrderId } = await this.command(start, {
      requestId,
      credentials: options.credentials ?? credentials,
    });
    return this.work(workOrderId!);
  }

  work(workOrderId: string): Work {
    return new Work(this, workOrderId);
  }

  /** Rejects with `UNSUPPORTED` unless the server speaks this client's version, and has these features. */
  capabilities(requires: string[] = []): Promise<Capabilities> {
    const search = new URLSearchParams({
      protocol: PROTOCOL,
      schemaVersion: SCHEMA_VERSION,
      requires: requires.join(','),
    });
    return this.#ask(`/capabilities?${search.toString()}`);
  }

  command(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    return this.#ask('/commands', { ...options, requestId: options.requestId ?? newRequestId(), command });
  }

  query<Q extends Query>(query: Q, signal?: AbortSignal): Promise<QueryResults[Q['type']]> {
    if (query.type !== 'wait') return this.#ask('/queries', query, signal);
    const body = JSON.stringify(query);
    return this.#connection.sendPatiently((transport) => transport.json('/queries', body, signal), signal);
  }

  /** What a human must see in order to decide `command`, and the one-use challenge that goes with it. */
  challenge(command: Command): Promise<Challenge> {
    return this.#ask('/approval-challenges', { command });
  }

  /** The bytes of an artifact or a stored output. */
  artifact(digest: string): Promise<Readable> {
    return this.#connection.send((transport) => transport.open(`/artifacts/${encodeURIComponent(digest)}`));
  }

  /** What an attempt has printed, from byte `offset` on. */
  log(attemptId: string, offset = 0): Promise<Readable> {
    return this.#connection.send((transport) =>
      transport.open(`/logs/${encodeURIComponent(attemptId)}?offset=${offset}`),
    );
  }

  /** The history after `cursor` (`'now'` skips the past), then all that happens, with no gap across restarts. */
  events(
    workOrderId: string,
    options: { cursor?: string; signal: AbortSignal },
  ): AsyncGenerator<StreamMessage> {
    return streamed(this.#connection, { workOrderId, cursor: options.cursor ?? '' }, options.signal);
  }

  /** Names the work orders that change while it is connected. */
  changes(options: { signal: AbortSignal }): AsyncGenerator<ChangeNotice> {
    return streamed(this.#connection, {}, options.signal);
  }

  signInMethods(): Promise<SignInMethods> {
    return this.#ask('/sign-in');
  }

  /** Begins a passkey or OIDC exchange. */
  attempt(request: AttemptRequest): Promise<Attempt> {
    return this.#ask('/sign-in/attempts', request);
  }

  /** It needs no token, and gives one to connect with. */
  signIn(credential: Credential): Promise<SignedIn> {
    return this.#ask('/sign-in', { credential });
  }

  /** Gives the `session` for the proofs of the next five minutes. */
  verify(credential: Credential): Promise<Verification> {
    return this.#ask('/verifications', { credential });
  }

  /** A one-use link that opens the console as this caller. */
  link(): Promise<Link> {
    return this.#ask('/links', {});
  }

  /** The process id of this home's coordinator, if one runs. It starts none. */
  async coordinatorPid(): Promise<number | undefined> {
    return this.url ? undefined : (await findCoordinator(this.home))?.pid;
  }

  /** Ends the coordinator and waits until it is gone. False if none ran. */
  async stop(options: { force?: boolean } = {}): Promise<boolean> {
    const connection = this.#connection;
    const running = connection.fixed ? undefined : await findCoordinator(this.home);
    const endpoint = running ? connection.credentialed(running.socket) : connection.fixed;
    if (!endpoint) return false;
    const transport = new Transport(endpoint);
    const body = JSON.stringify({ requestId: newRequestId(), command: { type: 'stop', ...options } });
    try {
      await transport.json('/commands', body);
      return true;
    } catch (error) {
      // It is not sent again, which could stop the next coordinator.
      throw error instanceof ConnectionLost ? connection.unavailable(error) : error;
    } finally {
      transport.close();
    }
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #ask<Result>(path: string, message?: object, signal?: AbortSignal): Promise<Result> {
    const body = message && JSON.stringify(message);
    return this.#connection.send((transport) => transport.json(path, body, signal), signal);
  }
}

/** The coordinator is found, or started, by the first request. */
export async function connect(options?: ConnectOptions): Promise<Praxis> {
  return new Praxis(options);
}
