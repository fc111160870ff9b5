import { notifications } from '@mantine/notifications';
import type { CommandResult } from '../../../src/protocol/commands.ts';
import { refreshAll } from '../api/queries.ts';

export function announce(result: CommandResult | undefined): CommandResult | undefined {
  if (!result) return undefined;
  // A secret gets a dialog, which says the same.
  if (!result.secret)
    notifications.show({ message: result.message, color: 'teal', role: 'status', withCloseButton: false });
  void refreshAll();
  return result;
}
