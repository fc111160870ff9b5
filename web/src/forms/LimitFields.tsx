import { SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { parseCount, parseDuration, parseMoney } from '../../../src/workflow/units.ts';
import type { Limits } from '../../../src/workflow/vocabulary.ts';

export type LimitName = keyof Limits;
export type LimitTexts = Partial<Record<LimitName, string>>;

const MONEY = { parse: parseMoney, example: '$12.50' };
const DURATION = { parse: parseDuration, example: '1h30m' };

const LIMITS = {
  cost: { label: 'Cost', ...MONEY },
  tokens: { label: 'Tokens', parse: parseCount, example: '200k' },
  attempts: { label: 'Attempts', parse: parseCount, example: '50' },
  active: { label: 'Active time', ...DURATION },
  elapsed: { label: 'Elapsed time', ...DURATION },
  reserve: { label: 'Reserve', ...MONEY },
} satisfies Record<LimitName, object>;

export function parseLimits(texts: LimitTexts): Limits {
  const given = (Object.entries(texts) as [LimitName, string][]).filter(([, text]) => text.trim() !== '');
  return Object.fromEntries(
    given.map(([name, text]) => {
      const { label, parse, example } = LIMITS[name];
      const amount = parse(text);
      if (amount === undefined)
        throw new Error(`${label}: "${text}" is not an amount. Give one such as ${example}.`);
      return [name, String(amount)];
    }),
  );
}

interface LimitFieldsProps {
  names: readonly LimitName[];
  texts: LimitTexts;
  onChange: (texts: LimitTexts) => void;
  describe?: (name: LimitName) => string | undefined;
}

export function LimitFields({ names, texts, onChange, describe }: LimitFieldsProps): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, xs: Math.min(2, names.length) }}>
      {names.map((name) => (
        <TextInput
          key={name}
          label={LIMITS[name].label}
          placeholder={`Such as ${LIMITS[name].example}`}
          description={describe?.(name)}
          value={texts[name] ?? ''}
          onChange={({ target }) => onChange({ ...texts, [name]: target.value })}
          data-autofocus
        />
      ))}
    </SimpleGrid>
  );
}
