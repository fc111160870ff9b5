import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import icon from '../icon.svg';

export function Logo(): ReactNode {
  return (
    <Group gap={10} wrap="nowrap">
      <img src={icon} alt="" width={26} height={26} />
      <Text fw={680} size="lg" lts="-0.02em">
        Praxis
      </Text>
    </Group>
  );
}
