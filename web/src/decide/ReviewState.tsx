import { Button, Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { count } from '../ui/format.ts';
import { Notice, Problem } from '../ui/Notice.tsx';
import { Visible } from '../ui/Visible.tsx';
import type { Review } from './use-review.ts';

/** Says why what is shown cannot be decided. */
export function ReviewState({ review }: { review: Review }): ReactNode {
  if (review.refusal) return <Problem error={review.refusal} />;
  return (
    review.hasChanged && (
      <Notice
        tone="amber"
        title="This changed while you were looking"
        action={
          <Button size="xs" variant="default" onClick={review.showLatest}>
            Show what it is now
          </Button>
        }
      >
        What you see is out of date, and cannot be decided.
      </Notice>
    )
  );
}

/** `cause` is what would repeat them, such as "A rejection". */
export function Repeats({ review, cause }: { review: Review; cause: string }): ReactNode {
  const steps = review.material!.repeats;
  return (
    steps.length > 0 && (
      <Notice tone="amber" title={`${cause} runs ${count(steps.length, 'finished external step')} again`}>
        <span className="mono">
          <Visible>{steps.join(', ')}</Visible>
        </span>
        <Checkbox
          mt="xs"
          label="Yes, repeat their effects"
          checked={!review.awaitsYes}
          onChange={({ target }) => review.agreeToRepeats(target.checked)}
        />
      </Notice>
    )
  );
}
