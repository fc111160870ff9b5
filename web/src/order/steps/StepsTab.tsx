import { SegmentedControl, Stack } from '@mantine/core';
import { useLocalStorage, useMediaQuery } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { WorkOrderView } from '../../../../src/protocol/views.ts';
import { BoxList, Graph, NARROW } from '../../graph/Graph.tsx';
import { Loaded } from '../../ui/Loaded.tsx';
import { useParameter } from '../place.ts';
import { StepPanel } from '../step/StepPanel.tsx';
import { boxOf, type Reader } from './boxes.tsx';
import { LongList } from './LongList.tsx';
import { revealing, useOutline, type Choices } from './outline.ts';
import classes from './Steps.module.css';

/** Whatever step is selected is brought into view once, and can then be folded away again. */
function useChoices(selected: string | undefined): [Choices, (choices: Choices) => void] {
  const [choices, setChoices] = useState<Choices>(() =>
    revealing(selected ?? '', { unfolded: {}, member: {} }),
  );
  const [revealed, setRevealed] = useState(selected);
  if (selected !== revealed) {
    setRevealed(selected);
    setChoices(revealing(selected ?? '', choices));
  }
  return [choices, setChoices];
}

export function StepsTab({ order }: { order: WorkOrderView }): ReactNode {
  const { workOrderId } = order;
  const [selected] = useParameter('step');
  const [choices, setChoices] = useChoices(selected);
  const outline = useOutline(order, choices);
  const isNarrow = useMediaQuery(NARROW, undefined, { getInitialValueInEffect: false });
  const [look, setLook] = useLocalStorage({
    key: 'praxis.steps',
    defaultValue: 'Graph',
    getInitialValueInEffect: false,
  });
  const View = isNarrow || look === 'List' ? BoxList : Graph;
  const reader: Reader = {
    workOrderId,
    selected,
    unfold: (path, unfolded) =>
      setChoices({ ...choices, unfolded: { ...choices.unfolded, [path]: unfolded } }),
    pick: (path, index) => setChoices({ ...choices, member: { ...choices.member, [path]: index } }),
  };
  return (
    <div className={classes.tab} data-panel={selected !== undefined || undefined}>
      <Stack gap="xs" className={classes.steps}>
        <Loaded query={outline}>
          {(steps) =>
            steps ? (
              <>
                {!isNarrow && (
                  <SegmentedControl
                    className={classes.look}
                    size="xs"
                    aria-label="Show steps as"
                    data={['Graph', 'List']}
                    value={look}
                    onChange={setLook}
                  />
                )}
                <View boxes={steps.map((step) => boxOf(step, reader))} label="Steps" />
              </>
            ) : (
              <LongList workOrderId={workOrderId} />
            )
          }
        </Loaded>
      </Stack>
      {selected !== undefined && <StepPanel key={selected} order={order} path={selected} />}
    </div>
  );
}
