import type { ReactNode } from 'react';
import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import type { Challenge } from '../../../src/protocol/views.ts';
import { FormDialog } from '../forms/Form.tsx';
import type { Lent } from '../forms/LentFields.tsx';
import { openDialog } from '../ui/dialogs.tsx';
import { Visible } from '../ui/Visible.tsx';
import { announce } from './announce.ts';
import { MaterialView } from './MaterialView.tsx';
import { Repeats, ReviewState } from './ReviewState.tsx';
import { useReview } from './use-review.ts';

interface DecisionProps {
  command: Command;
  first: Challenge;
  credentials?: Lent;
  finish: (result: CommandResult) => void;
}

function DecisionDialog({ command, first, credentials, finish }: DecisionProps): ReactNode {
  const review = useReview(command, first);
  const material = review.material!;
  const submit = async (): Promise<void> => {
    const chosen = material.repeats.length > 0 ? { ...command, repeat: material.repeats } : command;
    // The dialog may be gone by the answer, as when the decision ends this very sign-in.
    const result = announce(await review.submit(chosen, credentials));
    if (result) finish(result);
  };
  const isWide = material.graph ?? material.sections.some(({ format }) => format === 'diff');
  return (
    <FormDialog
      title={<Visible>{material.title}</Visible>}
      size={isWide ? 1000 : 'lg'}
      submit="Go ahead"
      disabled={!review.canDecide || review.awaitsYes}
      onSubmit={submit}
    >
      <MaterialView key={review.materialDigest} material={material} />
      <Repeats review={review} cause="This" />
      <ReviewState review={review} />
    </FormDialog>
  );
}

export function openDecision(
  command: Command,
  first: Challenge,
  credentials?: Lent,
): Promise<CommandResult | undefined> {
  return openDialog((finish) => (
    <DecisionDialog command={command} first={first} credentials={credentials} finish={finish} />
  ));
}
