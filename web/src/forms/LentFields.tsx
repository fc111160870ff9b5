import { PasswordInput, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { LENT_VARIABLES } from '../../../src/workflow/agent-programs.ts';

export type Lent = Record<string, string>;

/** Few people need the variables for a proxy. */
const rank = (name: string): number => Number(LENT_VARIABLES.network.includes(name));

interface LentFieldsProps {
  names: string[];
  lent: Lent;
  onChange: (lent: Lent) => void;
  open?: boolean;
}

/** The command line lends these from its environment, which a browser does not have. */
export function LentFields({ names, lent, onChange, open }: LentFieldsProps): ReactNode {
  if (names.length === 0) return null;
  const change = (name: string, text: string): void =>
    onChange(
      Object.fromEntries(Object.entries({ ...lent, [name]: text }).filter(([, value]) => value !== '')),
    );
  return (
    <details open={open}>
      <summary>Lend keys and variables</summary>
      <Text size="xs" c="dimmed" my="xs">
        Needed only where neither a stored login nor the config provides them. They stay in the coordinator's
        memory.
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        {names
          .toSorted((one, other) => rank(one) - rank(other))
          .map((name) => (
            <PasswordInput
              key={name}
              size="xs"
              label={name}
              autoComplete="off"
              onChange={({ target }) => change(name, target.value)}
            />
          ))}
      </SimpleGrid>
    </details>
  );
}
