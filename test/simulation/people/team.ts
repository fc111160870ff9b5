// The owner's colleagues, services and agents, as the commands that were acknowledged have made and ended them.

import type { Command, CommandOf, CommandResult } from '../../../src/protocol/commands.ts';
import type { Principal, Role } from '../../../src/protocol/identity.ts';
import type { Random } from '../random.ts';

export const COLLEAGUES = ['bob', 'eve'];

export interface Member extends Pick<Principal, 'kind' | 'name' | 'role' | 'onlyWorkOrder'> {
  tokenId: string;
  secret: string;
  /** A command that ends this token has been acknowledged. */
  ended?: true;
}

export function drawRole(random: Random): Role {
  return random.of('viewer', 'operator', 'approver', 'approver');
}

/** To be asked before the command is sent, since a name may have a new holder by the time that it is answered. */
export function endedBy(command: Command, team: Member[]): Member[] {
  if (command.type === 'token.revoke') return team.filter(({ tokenId }) => tokenId === command.tokenId);
  const isAboutUser =
    command.type === 'user.assign' || command.type === 'user.remove' || command.type === 'user.reset';
  return isAboutUser ? team.filter(({ name }) => name === command.name) : [];
}

export function holderOf(command: CommandOf<'token.create'>, { tokenId, secret }: CommandResult): Member {
  const { kind, name, role, onlyWorkOrder } = command;
  return {
    kind,
    name: `${kind.toLowerCase()}:${name}`,
    role,
    onlyWorkOrder,
    tokenId: tokenId!,
    secret: secret!,
  };
}
