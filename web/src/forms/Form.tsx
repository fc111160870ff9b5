import { Button, Group, Stack, type ModalProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Dialog, useDismiss } from '../ui/dialogs.tsx';
import { Problem } from '../ui/Notice.tsx';

interface FormProps {
  /** What it throws is shown, and all that was typed stays. */
  onSubmit: () => Promise<unknown>;
  submit: string;
  isDangerous?: boolean;
  disabled?: boolean;
  /** Without it, the submit button takes the whole width. */
  beside?: ReactNode;
  children?: ReactNode;
}

export function Form({ onSubmit, submit, isDangerous, disabled, beside, children }: FormProps): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: onSubmit });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate();
      }}
    >
      <Stack gap="md">
        {children}
        <Problem error={error} />
        <Group justify="flex-end" gap="xs" grow={!beside}>
          {beside}
          <Button
            type="submit"
            color={isDangerous ? 'red' : undefined}
            loading={isPending}
            disabled={disabled}
          >
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function FormDialog({
  title,
  size,
  ...form
}: Pick<ModalProps, 'title' | 'size'> & FormProps): ReactNode {
  const dismiss = useDismiss();
  return (
    <Dialog title={title} size={size}>
      <Form
        {...form}
        beside={
          <Button variant="default" onClick={dismiss}>
            Not now
          </Button>
        }
      />
    </Dialog>
  );
}
