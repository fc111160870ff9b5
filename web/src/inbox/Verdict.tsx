import { Button, Group, Paper, Stack, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import type { Command } from '../../../src/protocol/commands.ts';
import type { Material } from '../../../src/protocol/views.ts';
import { Repeats, ReviewState } from '../decide/ReviewState.tsx';
import type { Review } from '../decide/use-review.ts';
import { Problem } from '../ui/Notice.tsx';
import classes from './Verdict.module.css';

export interface GateFormProps {
  target: { workOrderId: string; step: string };
  material: Material;
  review: Review;
  submit: (command: Command) => Promise<void>;
}

type Choice = 'approve' | 'reject';

/** Not a form, so that no stray Enter approves. */
export function Verdict({ target, material, review, submit }: GateFormProps): ReactNode {
  const [text, setText] = useInputState('');
  const [chosen, setChosen] = useState<Choice>();
  const field = useRef<HTMLTextAreaElement>(null);
  const repeating: Choice = material.repeatsIfApproved ? 'approve' : 'reject';
  const { mutate, isPending, error } = useMutation({
    async mutationFn(type: Choice) {
      const [note, repeat] = [text.trim(), type === repeating ? material.repeats : undefined];
      if (type === 'reject' && !note) {
        field.current!.focus();
        throw new Error('Say why you reject it. Work that is redone gets your reason as its feedback.');
      }
      // The click has brought up the question about the repeats.
      if (repeat && review.awaitsYes) return;
      await submit(
        type === 'approve'
          ? { type, ...target, note: note || undefined, repeat }
          : { type, ...target, reason: note, repeat },
      );
    },
    onMutate: setChosen,
  });
  const button = (type: Choice) => ({
    onClick: () => mutate(type),
    loading: isPending && chosen === type,
    disabled: !review.canDecide || (chosen === type && type === repeating && review.awaitsYes),
  });
  return (
    <section aria-label="Your decision" className={classes.bar}>
      <Paper withBorder shadow="md" p="sm">
        <Stack gap="sm">
          <ReviewState review={review} />
          {review.canDecide && chosen === repeating && (
            <Repeats review={review} cause={repeating === 'approve' ? 'An approval' : 'A rejection'} />
          )}
          {review.canDecide && <Problem error={error} />}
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
        </Stack>
      </Paper>
    </section>
  );
}
