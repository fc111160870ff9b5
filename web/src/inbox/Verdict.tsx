import { Button, Group, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import type { Command } from '../../../src/protocol/commands.ts';
import type { Material } from '../../../src/protocol/views.ts';
import { Repeats } from '../decide/ReviewState.tsx';
import { Problem } from '../ui/Notice.tsx';

export interface GateFormProps {
  target: { workOrderId: string; step: string };
  material: Material;
  disabled: boolean;
  submit: (command: Command) => Promise<void>;
}

type Choice = 'approve' | 'reject';

/** Not a form, so that no stray Enter approves. */
export function Verdict({
  target,
  material,
  materialDigest,
  disabled,
  submit,
}: GateFormProps & { materialDigest: string }): ReactNode {
  const [text, setText] = useInputState('');
  const [agreedOn, setAgreedOn] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const repeating: Choice = material.repeatsIfApproved ? 'approve' : 'reject';
  const agreed = agreedOn === materialDigest;
  const { mutate, isPending, variables, error } = useMutation({
    async mutationFn(type: Choice) {
      const [note, repeat] = [text.trim(), type === repeating ? material.repeats : undefined];
      if (type === 'approve') return submit({ type, ...target, note: note || undefined, repeat });
      if (note) return submit({ type, ...target, reason: note, repeat });
      field.current!.focus();
      throw new Error('Say why you reject it. Work that is redone gets your reason as its feedback.');
    },
  });
  const button = (type: Choice) => ({
    onClick: () => mutate(type),
    loading: isPending && variables === type,
    disabled: disabled || (type === repeating && material.repeats.length > 0 && !agreed),
  });
  return (
    <>
      <Repeats
        steps={material.repeats}
        cause={repeating === 'approve' ? 'An approval' : 'A rejection'}
        agreed={agreed}
        onChange={(yes) => setAgreedOn(yes ? materialDigest : undefined)}
      />
      <Problem error={disabled ? null : error} />
      <Group gap="xs" align="flex-end" justify="flex-end">
        <Textarea
          ref={field}
          aria-label="Note or reason"
          placeholder="A note, or why you reject it"
          autosize
          maxRows={6}
          flex="1 1 16rem"
          value={text}
          onChange={setText}
        />
        <Button variant="default" {...button('reject')}>
          Reject
        </Button>
        <Button {...button('approve')}>Approve</Button>
      </Group>
    </>
  );
}
