// The commands and queries that are about the installation, and not about a work order.

import type { Access, Verified } from '../access/access.ts';
import { isHome, type Caller } from '../access/caller.ts';
import { enrolment } from '../access/enrolment.ts';
import { rulingOn, type Ruling } from '../access/people.ts';
import { notEnrolled, type NewCredentials } from '../access/verifier.ts';
import { methodsOf, tokenView, userView } from '../access/views.ts';
import { rootIdOf } from '../core/names.ts';
import type { Command, CommandOf, CommandRequest, CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import {
  accessCommands,
  type AccessCommand,
  type AuditEntry,
  type Principal,
  type Proof,
} from '../protocol/identity.ts';
import type { QueryOf, QueryResults } from '../protocol/queries.ts';
import type { Material } from '../protocol/views.ts';
import { humanRequired, type Authority } from './authority.ts';
import type { Coordinator } from './coordinator.ts';
import { digestOf, keepMaterial, staleMaterial } from './material.ts';
import type { Acknowledge } from './receipts.ts';
import { waiverRuling } from './waiver.ts';

const ROWS_PER_PAGE = 200;
const TYPES = new Set<string>(['waive', ...accessCommands.map(({ shape }) => shape.type.value)]);

export type InstallationCommand = AccessCommand | CommandOf<'waive'>;

export const isForInstallation = (command: Command): command is InstallationCommand =>
  TYPES.has(command.type);

function materialOf({ type }: InstallationCommand, { shown }: Ruling): Material | undefined {
  return (
    shown && {
      title: shown.title,
      subject: type,
      sections: [{ heading: 'What this means', text: shown.text }],
      diffs: [],
      repeats: [],
    }
  );
}

/** The cursor is the last key, so that a row which goes between two pages hides no other. */
function pageOf<Row>(
  rows: Row[],
  keyOf: (row: Row) => string,
  { cursor = '', limit = ROWS_PER_PAGE },
): [Row[], string | undefined] {
  const rest = rows.filter((row) => keyOf(row) > cursor).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return [rest.slice(0, limit), rest.length > limit ? keyOf(rest[limit - 1]!) : undefined];
}

export class Administration {
  readonly #coordinator: Coordinator;
  readonly #access: Access;
  readonly #authority: Authority;

  constructor(coordinator: Coordinator, access: Access, authority: Authority) {
    this.#coordinator = coordinator;
    this.#access = access;
    this.#authority = authority;
  }

  async material(principal: Principal, command: InstallationCommand): Promise<Material | undefined> {
    await this.#check(principal, command);
    return materialOf(command, this.#rule(principal, command));
  }

  async execute(
    principal: Principal,
    command: InstallationCommand,
    { proof }: CommandRequest,
    acknowledge: Acknowledge,
  ): Promise<CommandResult> {
    const access = this.#access;
    await this.#check(principal, command);
    const human = proof && (await this.#verify(principal, command, proof));
    const credentials =
      proof && command.type === 'enroll' ? await access.verifier.newCredentials(proof) : undefined;
    access.confirm(principal, human);
    const ruling = this.#rule(principal, command, credentials);
    const material = materialOf(command, ruling);
    if (material) {
      if (!proof) throw humanRequired(material.title);
      if (access.shown(proof.challengeId) !== digestOf(material)) throw this.#stale(command, human);
      access.spend(proof.challengeId);
    }
    const by = human?.name ?? principal.name;
    const result = ruling.apply(by);
    const materialDigest = material && keepMaterial(this.#coordinator.commits.batch, material);
    access.directory.audit({
      by,
      action: command.type,
      text: result.message,
      method: human?.method,
      materialDigest,
    });
    if (command.type === 'user.recover') this.#coordinator.outbox.announce('recovery', result.message);
    return acknowledge({
      ...result,
      session: credentials ? this.#sessionAfter(command, human, credentials) : human?.session,
    });
  }

  whoami({ principal, site }: Caller): QueryResults['whoami'] {
    const { verifier, directory } = this.#access;
    const user = verifier.usualUser(principal);
    const host = new URL(site.origin).hostname;
    const usable =
      user && methodsOf({ ...user, passkeys: user.passkeys.filter(({ site }) => site === host) });
    const methods = verifier.methods.filter((method) => usable?.includes(method) ?? true);
    return { principal, enrolled: directory.firstOwner() !== undefined, user: user?.name, methods };
  }

  async users(principal: Principal, query: QueryOf<'users'>): Promise<QueryResults['users']> {
    const [users, nextCursor] = pageOf(
      await this.#visible(principal, this.#access.directory.users()),
      ({ name }) => name,
      query,
    );
    return { users: users.map(userView), nextCursor };
  }

  async tokens(principal: Principal, query: QueryOf<'tokens'>): Promise<QueryResults['tokens']> {
    const visible = await this.#visible(principal, this.#access.directory.tokens());
    const [tokens, nextCursor] = pageOf(visible, ({ name, tokenId }) => `${name} ${tokenId}`, query);
    return { tokens: tokens.map(tokenView), nextCursor };
  }

  async audit({ cursor, limit = ROWS_PER_PAGE }: QueryOf<'audit'>): Promise<QueryResults['audit']> {
    const { commits, ports } = this.#coordinator;
    await commits.confirmed();
    const rows = await ports.store.audit(Number(cursor) || Number.MAX_SAFE_INTEGER, limit + 1);
    const entries = rows.slice(0, limit).map(({ body }) => JSON.parse(body) as AuditEntry);
    return { entries, nextCursor: rows.length > limit ? String(rows[limit - 1]!.no) : undefined };
  }

  async #visible<Row extends { name: string }>(principal: Principal, rows: Row[]): Promise<Row[]> {
    await this.#coordinator.commits.confirmed();
    return (await this.#access.guard.allows(principal, 'oversee'))
      ? rows
      : rows.filter(({ name }) => name === principal.name);
  }

  /** What depends on the caller, or on a work order. */
  async #check(principal: Principal, command: InstallationCommand): Promise<void> {
    const { directory, guard } = this.#access;
    if (command.type === 'enroll' && !directory.firstOwner() && !isHome(principal)) throw notEnrolled();
    if (command.type === 'user.recover' && !isHome(principal))
      guard.refuse(principal, command.type, 'only the operator of the home can. Run it on that machine.');
    if (command.type === 'token.revoke' && command.tokenId !== principal.tokenId) {
      const holder = directory.tokens().find(({ tokenId }) => tokenId === command.tokenId);
      if (principal.kind !== 'HUMAN' || holder?.name !== principal.name)
        await guard.permit(principal, 'oversee');
    }
    if (command.type === 'token.create' && command.onlyWorkOrder !== undefined) {
      const { id } = await this.#coordinator.row(command.onlyWorkOrder);
      if (id !== this.#coordinator.rootOf(id))
        throw new PraxisError('INVALID_INPUT', `${id} is a child. Name its root, ${rootIdOf(id)}.`);
    }
  }

  /** Undefined for the first owner, whose setup challenge is all the proof there can be. */
  async #verify(
    principal: Principal,
    command: InstallationCommand,
    proof: Proof,
  ): Promise<Verified | undefined> {
    const access = this.#access;
    if (command.type === 'enroll' && !access.directory.firstOwner())
      return void access.shown(proof.challengeId);
    const named =
      command.type === 'enroll' && command.name !== undefined
        ? access.directory.user(command.name)
        : undefined;
    const human = await access.verify(principal, { ...proof, user: proof.user ?? named?.name });
    await this.#authority.permitDecision(human, command);
    return human;
  }

  #rule(principal: Principal, command: InstallationCommand, credentials?: NewCredentials): Ruling {
    const { directory } = this.#access;
    if (command.type === 'waive') return waiverRuling(this.#coordinator.commits, command.unconfined);
    return command.type === 'enroll'
      ? enrolment(directory, principal, command.name, credentials)
      : rulingOn(directory, command);
  }

  #stale({ type }: InstallationCommand, human: Verified | undefined): PraxisError {
    const owner = this.#access.directory.firstOwner();
    return type === 'enroll' && owner && !human
      ? new PraxisError('ALREADY_DECIDED', `${owner.name} has enrolled in the meantime.`)
      : staleMaterial();
  }

  /** Choosing a credential shows it, and a new passphrase has ended the earlier sessions. */
  #sessionAfter(
    command: InstallationCommand,
    human: Verified | undefined,
    { passphrase }: NewCredentials,
  ): string | undefined {
    const { directory, verifier } = this.#access;
    const given = ('name' in command ? command.name : undefined) ?? human?.name;
    const { name, role, standing } = given === undefined ? directory.firstOwner()! : directory.user(given)!;
    return verifier.open({
      name,
      role,
      standing,
      method: passphrase ? 'passphrase' : 'passkey',
      at: directory.means.now(),
    })?.session;
  }
}
