import { Text, type ModalProps } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import { FormDialog } from '../forms/Form.tsx';
import type { Lent } from '../forms/LentFields.tsx';
import { useDismiss } from '../ui/dialogs.tsx';
import { perform } from './decide.ts';

interface CommandDialogProps extends Pick<ModalProps, 'title' | 'size' | 'children'> {
  lead?: ReactNode;
  submit?: string;
  isDangerous?: boolean;
  /** Builds the command from the fields, or throws what is wrong with them. */
  command: () => Command | Promise<Command>;
  credentials?: Lent;
  onDone?: (result: CommandResult) => void;
}

/** Asks for what a command still lacks, and stays until that command is applied. */
export function CommandDialog({
  lead,
  submit = 'Continue',
  command,
  credentials,
  onDone,
  children,
  ...dialog
}: CommandDialogProps): ReactNode {
  const dismiss = useDismiss();
  const onSubmit = async (): Promise<void> => {
    const result = await perform(await command(), credentials);
    if (!result) return;
    dismiss();
    onDone?.(result);
  };
  return (
    <FormDialog {...dialog} submit={submit} onSubmit={onSubmit}>
      {lead && (
        <Text size="sm" c="dimmed">
          {lead}
        </Text>
      )}
      {children}
    </FormDialog>
  );
}
