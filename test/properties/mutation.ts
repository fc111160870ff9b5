// Small structural changes to a JSON message, which get further into a decoder than random bytes do.

import * as fc from 'fast-check';

export interface Mutation {
  /** Chooses among the message's values, at any depth. */
  place: number;
  change: 'replace' | 'remove' | 'add a field' | 'wrap' | 'copy from elsewhere';
  value: unknown;
  field: string;
}

type Holder = Record<string, unknown>;

const TEXTS = [
  '',
  ' ',
  '\0',
  'a\0b',
  '\ud800',
  '__proto__',
  'constructor',
  'toString',
  'a[0].b',
  '[',
  '.',
  '~',
];
const DECIMALS = ['0', '1', '-1', '1.5', '1e9', '9'.repeat(40), '9'.repeat(41)];
const NUMBERS = [0, 1, -1, 0.5, 1000, 2 ** 31, Number.MAX_SAFE_INTEGER, 1e308];

const value = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...TEXTS, 'x'.repeat(5000)) },
  fc.constantFrom(...DECIMALS),
  fc.constantFrom(...NUMBERS),
  fc.jsonValue({ maxDepth: 2 }),
);

export const mutation: fc.Arbitrary<Mutation> = fc.record({
  place: fc.noBias(fc.nat(10_000)),
  change: fc.constantFrom(
    'replace',
    'replace',
    'replace',
    'remove',
    'add a field',
    'wrap',
    'copy from elsewhere',
  ),
  value,
  field: fc.constantFrom(...TEXTS, 'step', 'cursor', 'limit', 'repeat', 'limits'),
});

function placesIn(holder: unknown): [Holder, string][] {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.entries(holder).flatMap(([key, inner]): [Holder, string][] => [
    [holder as Holder, key],
    ...placesIn(inner),
  ]);
}

/** Plain assignment would take `__proto__` for the prototype, and the field would never be sent. */
function put(holder: Holder, key: string, content: unknown): void {
  Object.defineProperty(holder, key, {
    value: structuredClone(content),
    enumerable: true,
    configurable: true,
  });
}

export function mutate(message: object, mutations: Mutation[]): object {
  const copy = structuredClone(message);
  for (const { place, change, value: content, field } of mutations) {
    const places = placesIn(copy);
    if (places.length === 0) break;
    const [holder, key] = places[place % places.length]!;
    const [otherHolder, otherKey] = places[Math.floor(place / places.length) % places.length]!;
    if (change === 'replace') put(holder, key, content);
    else if (change === 'remove') delete holder[key];
    else if (change === 'add a field') put(holder, field, content);
    else if (change === 'wrap') put(holder, key, [holder[key]]);
    else put(holder, key, otherHolder[otherKey]);
  }
  return copy;
}
