import { Group, SimpleGrid, Stack, Text } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { IconCheck, IconMinus, IconPencil, IconPlus, IconRefresh, type Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Material, PlanStep } from '../../../src/protocol/views.ts';
import { count } from '../ui/format.ts';
import { Tag, type Tone } from '../ui/State.tsx';
import { BoxTitle, TITLE_HEIGHT } from './BoxTitle.tsx';
import { BoxList, Graph, NARROW, type Box } from './Graph.tsx';
import { idOf, treeOf, type Written } from './plan.ts';

type Change = NonNullable<Material['graph']>;
type Fate = keyof typeof FATES;

/** A longer plan is drawn without its kept steps, and no further than this. */
const MAX_DRAWN = 120;
const MAX_HEIGHT = 560;
const BOX_WIDTH = 184;

const FATES = {
  added: { word: 'Added', tone: 'green', icon: IconPlus },
  removed: { word: 'Removed', tone: 'red', icon: IconMinus },
  rewritten: { word: 'Edited and redone', tone: 'amber', icon: IconPencil },
  edited: { word: 'Edited', tone: 'blue', icon: IconPencil },
  redone: { word: 'Redone', tone: 'amber', icon: IconRefresh },
  kept: { word: 'Kept', tone: 'gray', icon: IconCheck },
} as const satisfies Record<string, { word: string; tone: Tone; icon: Icon }>;

function fatesOf({ before, after, modified, affected }: Change): Map<string, Fate> {
  const [old, edited, redone] = [before.map(({ path }) => path), modified, affected].map(
    (paths) => new Set(paths),
  );
  const fateOf = (path: string): Fate => {
    if (!old!.has(path)) return 'added';
    if (edited!.has(path)) return redone!.has(path) ? 'rewritten' : 'edited';
    return redone!.has(path) ? 'redone' : 'kept';
  };
  return new Map([
    ...before.map(({ path }): [string, Fate] => [path, 'removed']),
    ...after.map(({ path }): [string, Fate] => [path, fateOf(path)]),
  ]);
}

function drawing(steps: PlanStep[], fates: Map<string, Fate>): { boxes: Box[]; drawn: number } {
  const changes = ({ path, inside }: Written): boolean => fates.get(path) !== 'kept' || inside.some(changes);
  let drawn = 0;
  const boxesOf = (level: Written[]): Box[] =>
    level.flatMap((step) => {
      if (drawn === MAX_DRAWN || (steps.length > MAX_DRAWN && !changes(step))) return [];
      drawn++;
      const fate = fates.get(step.path)!;
      const { word, tone, icon: Picture } = FATES[fate];
      const said = fate === 'kept' && changes(step) ? 'Changes inside' : word;
      return {
        id: step.id,
        needs: step.needs.map(idOf),
        height: TITLE_HEIGHT,
        minWidth: BOX_WIDTH,
        tone,
        look: fate === 'kept' ? undefined : 'strong',
        face: <BoxTitle icon={<Picture size={16} />} name={step.id} note={said} />,
        inside: boxesOf(step.inside),
      };
    });
  const boxes = boxesOf(treeOf(steps));
  return { boxes, drawn };
}

function Side({
  name,
  steps,
  fates,
}: {
  name: string;
  steps: PlanStep[];
  fates: Map<string, Fate>;
}): ReactNode {
  const View = useMediaQuery(NARROW) ? BoxList : Graph;
  const { boxes, drawn } = drawing(steps, fates);
  return (
    <Stack gap={6} miw={0}>
      <Text size="sm" fw={600}>
        {name}
      </Text>
      {boxes.length > 0 && <View boxes={boxes} label={name} maxHeight={MAX_HEIGHT} />}
      {drawn < steps.length && (
        <Text size="xs" c="dimmed">
          Not drawn: {count(steps.length - drawn, drawn === MAX_DRAWN ? 'more step' : 'kept step')}.
        </Text>
      )}
    </Stack>
  );
}

/** Both plans of a change. Each step says in a word, a picture and a colour what becomes of it. */
export function ChangeGraph({ graph }: { graph: Change }): ReactNode {
  const fates = fatesOf(graph);
  const tally = Map.groupBy(fates.values(), (fate) => fate);
  return (
    <Stack gap="sm">
      <Group gap={6}>
        {Object.entries(FATES).map(([fate, { word, tone, icon: Picture }]) => {
          const steps = tally.get(fate as Fate);
          return (
            steps && (
              <Tag key={fate} tone={tone}>
                <Picture size={13} />
                {word}: {steps.length.toLocaleString()}
              </Tag>
            )
          );
        })}
      </Group>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Side name="Before" steps={graph.before} fates={fates} />
        <Side name="After" steps={graph.after} fates={fates} />
      </SimpleGrid>
    </Stack>
  );
}
