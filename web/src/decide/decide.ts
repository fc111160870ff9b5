import { notifications } from '@mantine/notifications';
import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import { send } from '../api/client.ts';

/** Sends any command and says how it went. It never rejects, and gives nothing if the command was refused or given up. */
export async function decide(command: Command): Promise<CommandResult | undefined> {
  try {
    const result = await send(command);
    notifications.show({ message: result.message });
    return result;
  } catch (error) {
    notifications.show({ message: (error as Error).message, color: 'red' });
    return undefined;
  }
}
