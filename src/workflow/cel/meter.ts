// Bounds the work of one evaluation. The CEL library has no hook for that, so an expression is written out
// again with a call to a charging function around each operand whose size decides the work.
// The count does not depend on the machine: the same values always pass or always fail.

import type { ASTNode } from '@marcbachmann/cel-js';
import { formatBound, MAX_EXPRESSION_COST } from '../bounds.ts';
import { textOf } from '../json.ts';
import { compilePattern } from './patterns.ts';
import { asBinding, createEnvironment, levelsOf, type Binding } from './syntax.ts';
import { parseJson, TEXT_FUNCTIONS, without } from './text.ts';
import { fromCel, toCel } from './values.ts';

const CHARACTERS_PER_UNIT = 16;
/** `all`, `exists`, `&&` and `||` go on after an error, and making one is slow. */
const ERROR_COST = 200;
const TIME_ZONE_COST = 4000;
/** For each instruction of a pattern's program, to compile it. */
const PATTERN_COST = 100;
const SEARCHES = new Set(['contains', 'indexOf', 'lastIndexOf', 'split']);

const OVERSPENT = new Error(
  `It takes more than ${formatBound(MAX_EXPRESSION_COST)} operations. Do this work in a \`call\` step`,
);
let left = 0;
const patternsPaidFor = new Set<string>();

export function charge(units: number): void {
  left -= units;
  if (left >= 0) return;
  // No refund brings it back.
  left = -Infinity;
  throw OVERSPENT;
}

export function chargeText(text: string | Uint8Array): void {
  charge(text.length / CHARACTERS_PER_UNIT);
}

export function withBudget<Result>(work: () => Result): Result {
  left = MAX_EXPRESSION_COST;
  patternsPaidFor.clear();
  const result = work();
  // The refusal may have been swallowed on the way, as in `costly || true`.
  charge(0);
  return result;
}

function countOf(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  if (value instanceof Map) return value.size;
  const count = typeof value === 'object' && value !== null ? Object.keys(value).length : 0;
  charge(count);
  return count;
}

function chargeWhole(value: unknown): void {
  charge(1);
  if (typeof value === 'string' || value instanceof Uint8Array) chargeText(value);
  else if (Array.isArray(value) || value instanceof Map) value.forEach((item) => chargeWhole(item));
  else if (typeof value === 'object' && value !== null) Object.values(value).forEach(chargeWhole);
}

function lengthOf(value: unknown): number {
  return typeof value === 'string' ? value.length : 0;
}

function matches(text: unknown, pattern: unknown): boolean {
  if (typeof text !== 'string' || typeof pattern !== 'string')
    throw new Error('`matches` works only on text');
  chargeSearch(pattern, text.length);
  return compilePattern(pattern).test(text);
}

function chargeSearch(pattern: string, characters: number): void {
  const size = compilePattern(pattern).programSize();
  charge(size * ((patternsPaidFor.has(pattern) ? 1 : PATTERN_COST) + characters / 4));
  patternsPaidFor.add(pattern);
}

/** False once the budget is spent, which ends a loop far sooner than an error in every pass would. */
function deposit(): boolean {
  left = left < ERROR_COST ? -Infinity : left - ERROR_COST;
  return left >= 0;
}

/** Each of these takes a value, charges for it and gives it back. */
const CHARGES: Record<string, (value: unknown, other: unknown) => void> = {
  '_whole(dyn)': chargeWhole,
  '_refund(dyn)': () => (left += ERROR_COST),
  '_haystack(dyn)': (value) => (value instanceof Map ? charge(1) : chargeWhole(value)),
  '_sized(dyn)': (value) => charge(Array.isArray(value) || value instanceof Map ? 1 : lengthOf(value) / 4),
  '_each(dyn, int)': (value, units) => charge(countOf(value) * Number(units)),
  '_flat(dyn, int)': (_value, units) => charge(Number(units)),
  '_searched(dyn, dyn)': (text, part) =>
    charge((lengthOf(text) * Math.ceil((lengthOf(part) + 1) / 4)) / CHARACTERS_PER_UNIT),
  // The library's pattern for durations backtracks.
  '_cubic(dyn)': (text) => charge(lengthOf(text) ** 3 / CHARACTERS_PER_UNIT),
};

const metered = createEnvironment()
  .registerFunction('_matches(dyn, dyn): bool', matches)
  .registerFunction('_deposit(): bool', deposit)
  .registerFunction(TEXT_FUNCTIONS.text, (value: unknown) => textOf(fromCel(value)))
  .registerFunction(TEXT_FUNCTIONS.json, (value: unknown) => {
    charge(lengthOf(value));
    return typeof value === 'string' ? toCel(parseJson(value)) : value;
  })
  .registerFunction(TEXT_FUNCTIONS.without, (text: string, pattern: string) =>
    without(text, pattern, (characters) => chargeSearch(pattern, characters)),
  );
for (const [signature, chargeFor] of Object.entries(CHARGES)) {
  metered.registerFunction(`${signature}: dyn`, (value: unknown, other: unknown) => {
    chargeFor(value, other);
    return value;
  });
}

/** A program for a checked expression. Run it inside `withBudget`. */
export function meter(root: ASTNode): (variables: Map<string, unknown>) => unknown {
  return metered.parse(write(root));
}

function write(node: ASTNode): string {
  switch (node.op) {
    case 'value':
    case 'id':
      return node.input.slice(node.start, node.end);
    case '.':
    case '.?':
      return `${write(node.args[0])}.${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${write(node.args[0])}[${write(node.args[1])}]`;
    case '!_':
    case '-_':
      return `(${node.op[0]}${write(node.args)})`;
    case 'list':
      return `[${node.args.map(write).join()}]`;
    case 'map':
      return `{${node.args.map((entry) => entry.map(write).join(':')).join()}}`;
    case '?:':
      return `(${write(node.args[0])} ? ${write(node.args[1])} : ${write(node.args[2])})`;
    case '&&':
    case '||':
      return `(${fallible(node.args[0])} ${node.op} ${write(node.args[1])})`;
    case 'in':
      return `(${whole(node.args[0])} in _haystack(${write(node.args[1])}))`;
    case 'call':
      return writeCall(...node.args);
    case 'rcall': {
      const binding = asBinding(node);
      return binding ? writeBinding(binding) : writeMethod(...node.args);
    }
    default:
      return `(${node.args.map(whole).join(` ${node.op} `)})`;
  }
}

function whole(node: ASTNode): string {
  return node.op === 'value' && lengthOf(node.args) < 64 ? write(node) : `_whole(${write(node)})`;
}

/** For an operand whose error would be swallowed: the cost of one is paid first, and comes back if there is none. */
function fallible(node: ASTNode): string {
  return `(_deposit() ? _refund(${write(node)}) : false)`;
}

function writeCall(name: string, args: ASTNode[]): string {
  if (name === 'has') return `has(${args.map(write).join()})`;
  if (name === 'size') return `size(_sized(${args.map(write).join()}))`;
  if (name === 'duration') return `duration(_cubic(${args.map(write).join()}))`;
  return `${name}(${args.map(whole).join()})`;
}

function writeMethod(name: string, receiver: ASTNode, args: ASTNode[]): string {
  if (name === 'size') return writeCall(name, [receiver]);
  if (name === 'matches') return `_matches(${[receiver, ...args].map(write).join()})`;
  const written = args.map(whole);
  if (SEARCHES.has(name)) {
    const call = `_searched(${write(receiver)}, _part).${name}(${['_part', ...written.slice(1)].join()})`;
    return `cel.bind(_part, ${written[0]}, _whole(${call}))`;
  }
  const inTimeZone = name.startsWith('get') && args.length > 0;
  const target = inTimeZone ? `_flat(${write(receiver)}, ${TIME_ZONE_COST})` : whole(receiver);
  return `_whole(${target}.${name}(${written.join()}))`;
}

function writeBinding({ macro, name, source, body }: Binding): string {
  const written = body.map(macro === 'all' || macro === 'exists' ? fallible : write).join();
  if (macro === 'bind') return `cel.bind(${name}, ${write(source)}, ${written})`;
  const nodes = body.flatMap((part) => levelsOf(part).flat()).length;
  return `_each(${write(source)}, ${nodes}).${macro}(${name}, ${written})`;
}
