import { Button, type ButtonProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Problem } from '../ui/Notice.tsx';

/** A button that shows what its action throws. */
export function Action({ run, ...button }: ButtonProps & { run: () => Promise<unknown> }): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: run });
  return (
    <>
      <Button {...button} loading={isPending} onClick={() => mutate()} />
      <Problem error={error} />
    </>
  );
}
