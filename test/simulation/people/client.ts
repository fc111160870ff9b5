// Talks to the engine as the command line does: it sends again what got no answer, and proves a human on demand.

import { OPERATOR, type Caller } from '../../../src/access/caller.ts';
import type { Engine, EngineRequest } from '../../../src/engine/engine.ts';
import { commandRequest, type Command, type CommandResult } from '../../../src/protocol/commands.ts';
import { PraxisError, type ErrorCode } from '../../../src/protocol/errors.ts';
import type { Proof } from '../../../src/protocol/identity.ts';
import type { Query, QueryResults } from '../../../src/protocol/queries.ts';
import type { Challenge } from '../../../src/protocol/views.ts';
import { mayRepeat } from '../oracles/effects.ts';
import type { Reply } from '../oracles/oracle.ts';
import { SECRET_NAME } from '../workflows/blueprint.ts';
import { ConnectionLost, type Machine } from '../world/machine.ts';
import { SECRET_VALUE } from '../world/outside.ts';
import type { Surroundings } from '../world/surroundings.ts';
import { endedBy, holderOf, type Member } from './team.ts';

const SITE = { origin: 'http://localhost', gateway: false };
export const PASSPHRASE = 'correct horse';
const CREDENTIALS = { [SECRET_NAME]: SECRET_VALUE, ANTHROPIC_API_KEY: SECRET_VALUE };
const RESEND_AFTER_MS = 700;
const MAX_LOOKS = 3;
/** Any other command is sent as it is, until the engine asks for a human. */
const DECISIONS = new Set<Command['type']>([
  'approve',
  'reject',
  'answer',
  'limit',
  'reconcile',
  'change',
  'replace',
  'enroll',
]);
const LOOK_AGAIN = new Set<ErrorCode>(['CHALLENGE_INVALID', 'STALE_MATERIAL', 'VERIFICATION_FAILED']);

export type Answer<Result> = { result: Result } | Exclude<Reply, { result: unknown }>;

/** The chance of each. */
export interface Manners {
  sendsTwice: number;
  triesWithoutProof: number;
  forgetsCredentials: number;
  /** Leaves out the agreement to repeat finished external steps. */
  withholdsRepeat: number;
  /** Takes seconds over a decision, in which the world moves on. */
  dithers: number;
  expectsRevision: number;
}

export const CAREFUL: Manners = {
  sendsTwice: 0,
  triesWithoutProof: 0,
  forgetsCredentials: 0,
  withholdsRepeat: 0,
  dithers: 0,
  expectsRevision: 0,
};
export const CARELESS: Manners = {
  sendsTwice: 0.1,
  triesWithoutProof: 0.25,
  forgetsCredentials: 0.3,
  withholdsRepeat: 0.25,
  dithers: 0.2,
  expectsRevision: 0.1,
};

/** The command carries its request's id wherever it has room for it, so that the journal shows what applied. */
function marked(command: Command, requestId: string): Command {
  if (command.type === 'signal') return { ...command, data: requestId };
  return command.type === 'start' ? { ...command, inputs: { ...command.inputs, tag: requestId } } : command;
}

export class Client {
  manners = CAREFUL;
  readonly acknowledged: EngineRequest[] = [];
  readonly #around: Surroundings;
  readonly #machine: Machine;
  readonly #member: Member | undefined;
  #requests = 0;
  /** A request that is sent again gets its receipt, and ends no token that was made since. */
  readonly #ending = new Map<EngineRequest, Member[]>();
  #session: string | undefined;

  constructor(around: Surroundings, machine: Machine, member?: Member) {
    this.#around = around;
    this.#machine = machine;
    this.#member = member;
  }

  /** A client with this member's token, in place of the operator's. */
  as(member: Member): Client {
    const client = new Client(this.#around, this.#machine, member);
    return Object.assign(client, { manners: this.manners, newRequestId: () => this.newRequestId() });
  }

  newRequestId(): string {
    return `request${++this.#requests}`;
  }

  /** `ponder` passes the time between seeing a challenge and deciding. */
  async give(unmarked: Command, ponder = (): Promise<void> => this.#ponder()): Promise<Reply> {
    if (unmarked.type === 'stop') return this.#stop(unmarked.force ?? false);
    const requestId = this.newRequestId();
    const command = marked(unmarked, requestId) as EngineRequest['command'];
    const credentials = this.#around.random.chance(this.manners.forgetsCredentials) ? undefined : CREDENTIALS;
    const plain = { requestId, command, credentials, expectedRevision: await this.#revisionFor(command) };
    if (!DECISIONS.has(command.type) || this.#around.random.chance(this.manners.triesWithoutProof)) {
      const reply = await this.send(plain);
      if (!('refusal' in reply) || reply.refusal !== 'HUMAN_REQUIRED') return reply;
    }
    for (let looks = 1; ; looks++) {
      const reply = await this.#decide(plain, looks === 1, ponder);
      if ('result' in reply || !LOOK_AGAIN.has(reply.refusal) || looks === MAX_LOOKS) return reply;
    }
  }

  async send(request: EngineRequest): Promise<Reply> {
    const copies = this.#around.random.chance(this.manners.sendsTwice) ? [request, request] : [request];
    const replies = await Promise.all(copies.map((copy) => this.#deliver(copy)));
    return replies.find((reply) => 'result' in reply) ?? replies[0]!;
  }

  challenge(command: Command): Promise<Answer<Challenge>> {
    return this.#call((engine) => engine.challenge(this.#caller(engine), command));
  }

  query<Asked extends Query>(query: Asked): Promise<Answer<QueryResults[Asked['type']]>> {
    const signal = (): AbortSignal => new AbortController().signal;
    return this.#call(
      (engine) => engine.query(this.#caller(engine), query, signal) as Promise<QueryResults[Asked['type']]>,
    );
  }

  async #stop(force: boolean): Promise<Reply> {
    const stopped = await this.#machine.stop(force);
    if (!stopped) return { refusal: 'UNAVAILABLE', message: 'It ended in another way.' };
    this.#around.witness.note('command stop');
    return { result: { message: 'Stopped.' } };
  }

  async #revisionFor(command: Command): Promise<string | undefined> {
    if (!('workOrderId' in command) || !this.#around.random.chance(this.manners.expectsRevision))
      return undefined;
    const answer = await this.query({ type: 'status', workOrderId: command.workOrderId, limit: 1 });
    return 'result' in answer ? answer.result.revision : undefined;
  }

  #ponder(): Promise<void> {
    const { random, timeline } = this.#around;
    return timeline.sleep(random.between(0, random.chance(this.manners.dithers) ? 4000 : 50));
  }

  async #decide(plain: EngineRequest, mayUseSession: boolean, ponder: () => Promise<void>): Promise<Reply> {
    const answer = await this.challenge(plain.command);
    if ('refusal' in answer) return answer;
    const challenge = answer.result;
    await ponder();
    const command = this.#agreeing(plain.command, challenge);
    const request = { ...plain, command, proof: this.#proof(command, challenge, mayUseSession) };
    this.#around.witness.words.set(challenge.challengeId, { request, challenge });
    return this.send(request);
  }

  #agreeing(command: EngineRequest['command'], { material }: Challenge): EngineRequest['command'] {
    if (!mayRepeat(command)) return command;
    const agrees = material.repeats.length > 0 && !this.#around.random.chance(this.manners.withholdsRepeat);
    return agrees ? { ...command, repeat: material.repeats } : command;
  }

  #proof(command: Command, { challengeId }: Challenge, mayUseSession: boolean): Proof {
    if (command.type === 'enroll') return { challengeId, passphrase: PASSPHRASE, newPassphrase: PASSPHRASE };
    return mayUseSession && this.#session
      ? { challengeId, session: this.#session }
      : { challengeId, passphrase: PASSPHRASE };
  }

  async #deliver(request: EngineRequest): Promise<Reply> {
    const { witness } = this.#around;
    const { requestId, command } = request;
    const onTheWire = commandRequest.parse(request) as EngineRequest;
    const ending = this.#ending.get(request) ?? endedBy(command, witness.team);
    this.#ending.set(request, ending);
    witness.tell('sent', request, this.#member);
    const reply = await this.#call((engine) => {
      witness.trace(
        `> ${requestId}`,
        'definition' in command
          ? `${command.type} ${'origin' in command ? command.origin.folder : command.folder}`
          : command,
      );
      return engine.command(this.#caller(engine), onTheWire);
    });
    if ('result' in reply) {
      witness.note(`command ${command.type}`, `${requestId}: ${reply.result.message}`);
      this.acknowledged.push(request);
      this.#session = reply.result.session ?? this.#session;
    } else {
      witness.note(`refusal ${reply.refusal}`, `${requestId}: ${reply.message}`);
    }
    witness.tell('replied', request, reply);
    if ('refusal' in reply) return reply;
    for (const member of ending) member.ended = true;
    await this.#welcome(command, reply.result);
    return reply;
  }

  /** A secret is lost with a coordinator that dies before it has answered. */
  async #welcome(command: Command, result: CommandResult): Promise<void> {
    const { team } = this.#around.witness;
    const { secret: code } = result;
    if (code === undefined || team.some(({ secret }) => secret === code)) return;
    if (command.type === 'token.create') team.push(holderOf(command, result));
    if (command.type !== 'user.invite' && command.type !== 'user.reset') return;
    const answer = await this.#call((engine) =>
      engine.signIn(SITE, { type: 'invitation', code, newPassphrase: PASSPHRASE }),
    );
    if ('result' in answer)
      team.push({
        ...answer.result.principal,
        tokenId: answer.result.principal.tokenId!,
        secret: answer.result.token,
      });
  }

  #caller({ access }: Engine): Caller {
    const principal = this.#member ? access.directory.principalOf(this.#member.secret) : OPERATOR;
    if (principal) return { principal, site: SITE };
    throw new PraxisError('UNAUTHENTICATED', 'That token is not known.');
  }

  async #call<Result>(use: (engine: Engine) => Promise<Result>): Promise<Answer<Result>> {
    for (;;) {
      try {
        return { result: await this.#machine.call(use) };
      } catch (error) {
        const refusal =
          error instanceof ConnectionLost
            ? 'UNAVAILABLE'
            : error instanceof PraxisError
              ? error.code
              : 'INTERNAL';
        if (refusal === 'INTERNAL') this.#around.witness.tell('faulted', error);
        if (refusal !== 'UNAVAILABLE') return { refusal, message: String(error) };
      }
      await this.#around.timeline.sleep(RESEND_AFTER_MS);
    }
  }
}
