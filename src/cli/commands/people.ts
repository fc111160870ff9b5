// The commands that manage users and tokens, and the audit log that records them.

import { findCoordinator } from '../../client/coordinator.ts';
import type { CommandResult } from '../../protocol/commands.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { AccessCommand, Role } from '../../protocol/identity.ts';
import { everyRow, isUnused, type Context } from '../context.ts';
import { showOnly, takeDecision, type ProofFlags } from '../decide/decision.ts';
import { listUsers, userNamed } from '../decide/methods.ts';
import { findAsker } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import { print, type Outcome } from '../output.ts';
import { auditLine, renderTokens, renderUsers } from '../render/people.ts';
import { readable, visible } from '../text/escape.ts';
import { addressed, withFlags } from '../text/hints.ts';
import { lines } from '../text/layout.ts';
import { cyan } from '../text/style.ts';
import { durationValue, flagValue } from '../values.ts';
import { withMaterial, withMaterialText } from './recorded.ts';
import { done } from './send.ts';

const SHORTEST_TOKEN_MS = 1000;
const LONGEST_TOKEN_MS = 366 * 24 * 60 * 60_000;

/** Says what to do with a new secret. */
type Advice = (secret: string) => string | Promise<string>;

async function decide(
  context: Context,
  command: AccessCommand,
  flags: ProofFlags,
  advice?: Advice,
): Promise<Outcome> {
  const decision = { command, material: flags.material };
  if (flags.show) return showOnly(context.praxis, decision);
  const result = await takeDecision(context.praxis, await findAsker(context, flags), decision);
  return advice ? handOver(context, result, advice) : done(result);
}

/** Only the secret goes to stdout, so that `$(…)` can take it. */
async function handOver({ json }: Context, result: CommandResult, advice: Advice): Promise<Outcome> {
  const { message, secret } = result;
  if (secret === undefined)
    throw new PraxisError(
      'UNAVAILABLE',
      `${message} But its secret was lost with the reply, and is stored nowhere. Make another.`,
    );
  if (!json) print(lines(readable(message), await advice(secret)), process.stderr);
  return { json: result, text: () => visible(secret) };
}

/** For another day or another user, so it takes no `--as` along. */
function redeeming({ praxis: { url, home }, target }: Context): string {
  return cyan(
    url
      ? withFlags({ url }, 'login --code')
      : withFlags({ home: target?.home && home.root }, 'enroll --code'),
  );
}

function inviting(context: Context, name: string): Advice {
  const { praxis } = context;
  return async (secret) => {
    const origin = praxis.url ?? (await findCoordinator(praxis.home))?.url;
    if (origin?.startsWith('https:'))
      return `At ${origin}, ${name} signs in through OIDC, by the address given as --email. The code works only on the server's own machine.`;
    const link = `${origin}/#${new URLSearchParams({ invitation: secret, user: name }).toString()}`;
    return `${name} opens ${cyan(link)}\nor gives this code to: ${redeeming(context)}`;
  };
}

export async function users({ praxis }: Context): Promise<Outcome> {
  const found = isUnused(praxis) ? [] : await listUsers(praxis);
  const none = praxis.url
    ? 'No users that you may see.'
    : addressed('No users yet. Make the first with: praxis enroll');
  return { json: { users: found }, text: () => (found.length > 0 ? renderUsers(found) : none) };
}

export function invite(
  context: Context,
  name: string,
  flags: ProofFlags & { role: Role; email?: string },
): Promise<Outcome> {
  const { role, email } = flags;
  return decide(context, { type: 'user.invite', name, role, email }, flags, inviting(context, name));
}

export function assign(
  context: Context,
  name: string,
  flags: ProofFlags & { role?: Role; email?: string },
): Promise<Outcome> {
  const { role, email } = flags;
  if (role === undefined && email === undefined) throw badUsage('Say what changes: --role or --email.');
  return decide(context, { type: 'user.assign', name, role, email }, flags);
}

export function remove(context: Context, name: string, flags: ProofFlags): Promise<Outcome> {
  return decide(context, { type: 'user.remove', name }, flags);
}

export function reset(context: Context, name: string, flags: ProofFlags): Promise<Outcome> {
  return decide(context, { type: 'user.reset', name }, flags, inviting(context, name));
}

export function recoveryCode(context: Context, flags: ProofFlags): Promise<Outcome> {
  const advice = (): string => `If your credential is lost, give this code to: ${redeeming(context)}`;
  return decide(context, { type: 'user.recoveryCode' }, flags, advice);
}

export async function recover(
  context: Context,
  name: string,
  flags: { cancel?: boolean; passphraseStdin?: boolean },
): Promise<Outcome> {
  const { praxis } = context;
  if (!flags.cancel) {
    const result = await praxis.command({ type: 'user.recover', name });
    return handOver(context, result, () => `Keep this code, and give it then to: ${redeeming(context)}`);
  }
  const isPending = async (): Promise<boolean> => (await userNamed(praxis, name)).recoveryFrom !== undefined;
  if (await isPending()) await (await findAsker({ ...context, as: name }, flags)).verify();
  // A login in the browser may have been someone else's.
  if (await isPending())
    throw new PraxisError('VERIFICATION_FAILED', `That did not verify ${name}. Log in as that user.`);
  return done({ message: `No recovery of ${name} is pending now.` });
}

export async function tokens({ praxis }: Context): Promise<Outcome> {
  const found = isUnused(praxis)
    ? []
    : await everyRow('tokens', (cursor) => praxis.query({ type: 'tokens', cursor }));
  const none = addressed('No tokens. Make one with: praxis token create NAME');
  return { json: { tokens: found }, text: () => (found.length > 0 ? renderTokens(found) : none) };
}

interface TokenFlags extends ProofFlags {
  agent?: boolean;
  role?: 'viewer' | 'operator';
  workOrder?: string;
  expires?: string;
}

export function createToken(context: Context, name: string, flags: TokenFlags): Promise<Outcome> {
  const lifeMs = flagValue('--expires', flags.expires, durationValue);
  if (lifeMs !== undefined && (lifeMs < SHORTEST_TOKEN_MS || lifeMs > LONGEST_TOKEN_MS))
    throw badUsage('--expires: a token lasts from 1s to 366d.');
  // What an agent starts waits for a human, so only an agent may start work without being given leave.
  const { agent, role = agent ? 'operator' : 'viewer', workOrder: onlyWorkOrder } = flags;
  return decide(
    context,
    { type: 'token.create', name, kind: agent ? 'AGENT' : 'SERVICE', role, onlyWorkOrder, lifeMs },
    flags,
    () => 'It is shown only now. A program takes it as $PRAXIS_TOKEN.',
  );
}

export async function revokeToken({ praxis }: Context, tokenId: string): Promise<Outcome> {
  return done(await praxis.command({ type: 'token.revoke', tokenId }));
}

export async function audit({ praxis }: Context, flags: { material?: boolean }): Promise<Outcome> {
  const all = isUnused(praxis)
    ? []
    : await everyRow('entries', (cursor) => praxis.query({ type: 'audit', cursor }));
  const entries = flags.material ? await withMaterial(praxis, all, (entry) => entry.materialDigest) : all;
  return {
    json: { entries },
    text: () =>
      lines(...entries.map((entry) => withMaterialText(auditLine(entry), entry))) ||
      'The audit log is empty.',
  };
}
