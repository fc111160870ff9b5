// The engine as the server sees it. Every request of a caller passes the guard here.

import { Access } from '../access/access.ts';
import type { Caller, Site } from '../access/caller.ts';
import type { Action } from '../access/policy.ts';
import { Refusal } from '../core/commands/ruling.ts';
import { ValueError } from '../core/outputs.ts';
import type { Command, CommandRequest, CommandResult } from '../protocol/commands.ts';
import { inherited } from '../protocol/environment.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Credential, SignedIn, Verification } from '../protocol/identity.ts';
import type { ProbeRequest } from '../protocol/probe.ts';
import type { Query, QueryResults } from '../protocol/queries.ts';
import type { StepRequest } from '../protocol/step-api.ts';
import type { Challenge, ChangeNotice, StreamMessage } from '../protocol/views.ts';
import { RESTORED_SETTING } from '../store/store.ts';
import { WorkflowError } from '../workflow/problems.ts';
import { Administration, isForInstallation } from './administration.ts';
import { AgentStarts } from './agent-starts.ts';
import { Authority, orderIn } from './authority.ts';
import { Commands } from './commands.ts';
import { Coordinator } from './coordinator.ts';
import { History } from './history.ts';
import { answerInsight } from './insights/index.ts';
import { Logs } from './logs.ts';
import { digestOf, keptMaterial } from './material.ts';
import { Missions } from './missions/missions.ts';
import { missionIds } from './missions/rows.ts';
import type { Observers } from './observers/observers.ts';
import { PatientReads } from './patient-reads.ts';
import type { Ports } from './ports.ts';
import { Queries } from './queries.ts';
import { Receipts } from './receipts.ts';
import { Archives } from './retention/archives.ts';
import { Retention } from './retention/retention.ts';
import { waiverOf } from './waiver.ts';
import { changedRoots } from './watch.ts';

export type EngineRequest = CommandRequest & { command: Exclude<Command, { type: 'stop' }> };

/** Rethrows a refusal of the core or the compiler as one of the protocol. */
export function coded(error: unknown): never {
  if (error instanceof Refusal) throw new PraxisError(error.code, error.message);
  if (error instanceof WorkflowError) throw new PraxisError('INVALID_WORKFLOW', error.message);
  if (error instanceof ValueError) throw new PraxisError('WRONG_STATE', error.message);
  throw error;
}

export class Engine {
  readonly access: Access;
  readonly observers: Observers;
  readonly #coordinator: Coordinator;
  readonly #reads: PatientReads;
  readonly #authority: Authority;
  readonly #receipts: Receipts;
  readonly #commands: Commands;
  readonly #agentStarts: AgentStarts;
  readonly #administration: Administration;
  readonly #queries: Queries;
  readonly #history: History;
  readonly #logs: Logs;
  readonly #retention: Retention;
  readonly #missions: Missions;

  private constructor(coordinator: Coordinator, access: Access, reads: PatientReads, archives: Archives) {
    this.access = access;
    this.#reads = reads;
    this.observers = coordinator.observers;
    this.#coordinator = coordinator;
    this.#authority = new Authority(coordinator, access);
    this.#receipts = new Receipts(coordinator, access.directory.means);
    this.#commands = new Commands(coordinator, access, this.#authority);
    this.#agentStarts = new AgentStarts(coordinator);
    this.#administration = new Administration(coordinator, access, this.#authority);
    this.#queries = new Queries(coordinator);
    this.#history = new History(coordinator);
    this.#logs = new Logs(coordinator.ports, this.#history);
    this.#retention = new Retention(coordinator, archives, access.directory);
    this.#missions = new Missions(coordinator, access.directory);
  }

  static async open(ports: Ports): Promise<Engine> {
    const access = await Access.open({
      ...ports,
      now: () => ports.clock.now(),
      batch: () => coordinator.commits.batch,
    });
    const [restore] = await ports.store.settings(RESTORED_SETTING);
    const reads = new PatientReads(ports);
    const archives = new Archives(reads.store, ports.archives);
    const coordinator: Coordinator = new Coordinator(
      { ...ports, store: archives.store },
      JSON.parse(restore ?? 'null') ?? undefined,
      await missionIds(ports.store),
    );
    return new Engine(coordinator, access, reads, archives);
  }

  /** `signal` is asked for only by a command that takes long. */
  command(caller: Caller, request: EngineRequest, signal?: () => AbortSignal): Promise<CommandResult> {
    return this.#reads.unlessAway(() => this.#command(caller, request, signal));
  }

  async #command(
    { principal }: Caller,
    request: EngineRequest,
    signal?: () => AbortSignal,
  ): Promise<CommandResult> {
    this.#assertRunning();
    const { command, proof, expectedRevision } = request;
    if (expectedRevision !== undefined && orderIn(command) === undefined)
      throw new PraxisError(
        'BAD_REQUEST',
        `"${command.type}" names no work order. Leave out expectedRevision.`,
      );
    return this.#receipts
      .once(principal, request, async (acknowledge) => {
        if (command.type === 'gc' || command.type === 'import') {
          await this.#authority.permit(principal, command.type);
          return command.type === 'gc'
            ? acknowledge(await this.#retention.collect(principal, command.olderThanMs, signal?.()))
            : this.#missions.import(principal, command, acknowledge);
        }
        await (proof
          ? this.#authority.permitRelay(principal, command)
          : this.#authority.permitAlone(principal, command));
        this.#missions.refuseCommandsTo(orderIn(command));
        if (isForInstallation(command))
          return this.#administration.execute(principal, command, request, acknowledge);
        const execute = (): Promise<CommandResult> =>
          this.#commands.execute(principal, command, request, acknowledge);
        return principal.kind === 'AGENT' && command.type === 'start'
          ? this.#agentStarts.admit(principal.name, execute)
          : execute();
      })
      .catch(coded);
  }

  challenge(caller: Caller, command: Command): Promise<Challenge> {
    return this.#reads.unlessAway(() => this.#challenge(caller, command));
  }

  async #challenge({ principal }: Caller, command: Command): Promise<Challenge> {
    this.#assertRunning();
    await this.#authority.permitRelay(principal, command);
    this.#missions.refuseCommandsTo(orderIn(command));
    const material =
      command.type !== 'stop' &&
      command.type !== 'gc' &&
      command.type !== 'import' &&
      (await (isForInstallation(command)
        ? this.#administration.material(principal, command)
        : this.#commands.material(principal, command).catch(coded)));
    if (!material)
      throw new PraxisError(
        'WRONG_STATE',
        `This "${command.type}" needs no human. Send it without a challenge.`,
      );
    await this.#coordinator.commits.confirmed();
    const materialDigest = digestOf(material);
    const enrolled = this.access.directory.firstOwner() !== undefined;
    return { ...this.access.challenge(materialDigest), material, materialDigest, enrolled };
  }

  /** `signal` is asked for only by a query that may wait. */
  async query(caller: Caller, query: Query, signal: () => AbortSignal): Promise<QueryResults[Query['type']]> {
    const isOfAudit = query.type === 'material' && query.workOrderId === undefined;
    await this.permit(caller, isOfAudit ? 'audit' : query.type, orderIn(query));
    const answer = (): Promise<QueryResults[Query['type']]> => this.#answer(caller, query, signal);
    return (query.type === 'wait' ? answer() : this.#reads.unlessAway(answer))
      .catch(coded)
      .finally(() => this.access.confirm(caller.principal, undefined));
  }

  /** The cursor `now` skips the past. */
  async events(
    caller: Caller,
    workOrderId: string,
    from: string,
    signal: AbortSignal,
  ): Promise<{ cursor: string; messages: AsyncGenerator<StreamMessage> }> {
    await this.permit(caller, 'events', workOrderId);
    if (this.#missions.has(workOrderId)) return this.#missions.events(workOrderId, from, signal);
    const row = await this.#coordinator.row(workOrderId);
    const cursor = await this.#history.beginning(row, from);
    return { cursor, messages: this.#history.stream(row, cursor, signal) };
  }

  /** The root work orders that change from now on, of those that the caller may see. */
  async changes(caller: Caller, signal: AbortSignal): Promise<AsyncGenerator<ChangeNotice>> {
    await this.permit(caller, 'events');
    return changedRoots(this.#coordinator, signal, (id) => this.#authority.sees(caller.principal, id));
  }

  async permit({ principal }: Caller, action: Action, workOrderId?: string): Promise<void> {
    if (action !== 'stop') this.#assertRunning();
    const permit = (): Promise<void> => this.#authority.permit(principal, action, workOrderId);
    // Only a work order's row is read.
    return workOrderId === undefined ? permit() : this.#reads.unlessAway(permit);
  }

  async signIn(site: Site, credential: Credential): Promise<SignedIn> {
    this.#assertRunning();
    return this.access.signIn.signIn(site, credential).finally(() => this.#coordinator.commits.confirmed());
  }

  async verify(caller: Caller, credential: Credential): Promise<Verification> {
    await this.permit(caller, 'verify');
    return this.access.signIn.verify(caller, credential).finally(() => this.#coordinator.commits.confirmed());
  }

  /** A request under a running attempt's token. */
  async step(token: string, request: StepRequest | { type: 'other'; what: string }): Promise<object> {
    const { supervisor, commits } = this.#coordinator;
    try {
      if (request.type !== 'propose') return supervisor.serve(token, request);
      const { live, attempt } = supervisor.holderOf(token);
      return { message: await this.#commands.proposeFor(live.tree.id, attempt, request).catch(coded) };
    } finally {
      await commits.confirmed();
    }
  }

  async #answer(
    caller: Caller,
    query: Query,
    signal: () => AbortSignal,
  ): Promise<QueryResults[Query['type']]> {
    const { principal } = caller;
    const coordinator = this.#coordinator;
    const queries = this.#queries;
    const retention = this.#retention;
    if (this.#missions.has(orderIn(query))) return this.#missions.answer(orderIn(query)!, query);
    switch (query.type) {
      case 'wait':
        return retention.marked(await queries.wait(query, signal()));
      case 'history':
        return this.#history.page(await coordinator.row(query.workOrderId), query.cursor, query.limit);
      case 'logs':
        await retention.requireLogs(query.workOrderId);
        return { logs: await this.#logs.of(await coordinator.row(query.workOrderId), query.step) };
      case 'status':
        return retention.marked(await queries.status(query));
      case 'why':
        return queries.why(query);
      case 'inputs':
        return queries.inputs(query);
      case 'diff':
        return queries.diff(query);
      case 'material':
        return keptMaterial(coordinator, query);
      case 'list':
        return queries.list(query, (view) => this.#authority.sees(principal, view.workOrderId, view));
      case 'receipt':
        return { result: await this.#receipts.find(principal, query.requestId) };
      case 'whoami':
        return this.#administration.whoami(caller);
      case 'users':
        return this.#administration.users(principal, query);
      case 'tokens':
        return this.#administration.tokens(principal, query);
      case 'audit':
        return this.#administration.audit(query);
      case 'gcPreview':
        return retention.preview(principal, query.olderThanMs, signal());
      case 'gcProgress':
        return { progress: retention.progress };
      case 'probe':
        return this.#probe(query);
      case 'workflows':
        return coordinator.ports.workflows.names(query);
      case 'prepare':
        return coordinator.ports.workflows.prepare(query);
      default:
        return answerInsight(coordinator, query);
    }
  }

  async #probe(request: ProbeRequest): Promise<QueryResults['probe']> {
    const { ports, vault } = this.#coordinator;
    const { values, findings } = await vault.trySources(request);
    const { agents, thorough } = request;
    const env = Object.keys(request.env).length > 0 ? request.env : inherited(ports.environment);
    const probe = await ports.executor.probe({
      env,
      agents,
      thorough,
      credentials: { ...request.credentials, ...values },
    });
    return {
      ...probe,
      secrets: findings,
      owner: this.access.directory.firstOwner()?.name,
      unconfinedBy: await waiverOf(ports.store),
    };
  }

  /** No attempt, timer, schedule or notice needs this process. */
  isIdle(): Promise<boolean> {
    return this.#coordinator.isIdle();
  }

  /** Steps with `stop: finish` are waited for, until `force` resolves. */
  stop(force: Promise<void>): Promise<void> {
    return this.#coordinator.stop(force).finally(() => this.#reads.close());
  }

  #assertRunning(): void {
    if (this.#coordinator.stopped)
      throw new PraxisError('UNAVAILABLE', 'The coordinator is stopping. Try again in a moment.');
  }
}
