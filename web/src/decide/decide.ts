import { notifications } from '@mantine/notifications';
import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import { hasCode } from '../../../src/protocol/errors.ts';
import { challenge, send } from '../api/client.ts';
import type { Lent } from '../forms/LentFields.tsx';
import { announce } from './announce.ts';
import { openDecision } from './DecisionDialog.tsx';

/** These need a human only in some states or never, which the coordinator knows and we do not. */
const TRIED_PLAIN: Command['type'][] = [
  'start',
  'rerun',
  'pause',
  'resume',
  'cancel',
  'unschedule',
  'retry',
  'signal',
  'propose',
  'token.revoke',
  'user.recover',
];

/** Sends any command, by way of the decision dialog if it needs a human. Gives nothing if they decline; throws a refusal. */
export async function perform(command: Command, credentials?: Lent): Promise<CommandResult | undefined> {
  try {
    if (TRIED_PLAIN.includes(command.type)) return announce(await send(command, { credentials }));
  } catch (error) {
    if (!hasCode(error, 'HUMAN_REQUIRED', 'REPEAT_UNCONFIRMED')) throw error;
  }
  return openDecision(command, await challenge(command), credentials);
}

/** As `perform`, for a button: a refusal is shown, and gives nothing. */
export function decide(command: Command): Promise<CommandResult | undefined> {
  return perform(command).catch((error: Error) => {
    notifications.show({
      title: 'That was not done',
      message: error.message,
      color: 'red',
      autoClose: false,
    });
    return undefined;
  });
}
