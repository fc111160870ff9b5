// The CEL dialect of workflows, and what an expression reads.

import { Environment, type ASTNode } from '@marcbachmann/cel-js';
import { TEXT_FUNCTIONS } from './text.ts';

export const VARIABLES = [
  'inputs',
  'run',
  'steps',
  'previous',
  'item',
  'index',
  'feedback',
  'proposal',
] as const;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

export function createEnvironment(): Environment {
  const environment = new Environment({
    homogeneousAggregateLiterals: false,
    // The length and depth of the source are bounded instead. Metering adds levels to it.
    limits: { maxDepth: 1000, maxListElements: Infinity, maxMapEntries: Infinity },
  });
  for (const name of VARIABLES) {
    environment.registerVariable(name, name === 'index' ? 'int' : name === 'feedback' ? 'string' : 'dyn');
  }
  // JSON does not tell 2 from 2.0, so an author cannot know which of the two a number will be.
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: unknown, b: unknown): number => apply(Number(a), Number(b));
    environment.registerOperator(`int ${operator} double: double`, mixed);
    environment.registerOperator(`double ${operator} int: double`, mixed);
  }
  return environment;
}

/** For parsing and checking alone. */
export const environment = createEnvironment();
for (const signature of Object.values(TEXT_FUNCTIONS)) environment.registerFunction(signature, () => '');

/** A variable with the constant keys that follow it: `steps["a"].output` is `steps`, then `a` and `output`. */
export interface Use {
  variable: string;
  keys: string[];
  /** What it is tested against with `==`, `!=` or `in`. */
  comparedWith?: Constant[];
}

export type Constant = string | number | boolean;

function constantsIn(nodes: ASTNode[]): Constant[] {
  return nodes.flatMap(({ op, args }): Constant | [] => {
    if (op !== 'value') return [];
    if (typeof args === 'bigint') return Number(args);
    return typeof args === 'string' || typeof args === 'number' || typeof args === 'boolean' ? args : [];
  });
}

export function asUse(node: ASTNode): Use | undefined {
  if (node.op === 'id') return { variable: node.args, keys: [] };
  if (node.op !== '.' && node.op !== '[]') return undefined;
  const key = node.op === '.' ? node.args[1] : asText(node.args[1]);
  const use = key === undefined ? undefined : asUse(node.args[0]);
  use?.keys.push(key!);
  return use;
}

export function asText(node: ASTNode): string | undefined {
  return node.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

/** The free variables of an expression, one entry for each mention. */
export function usesIn(node: ASTNode, bound: string[] = []): Use[] {
  const use = asUse(node);
  if (use) return bound.includes(use.variable) ? [] : [use];
  if (node.op === '==' || node.op === '!=' || node.op === 'in') {
    const [, right] = node.args;
    const comparedWith = constantsIn(node.op !== 'in' ? node.args : right.op === 'list' ? right.args : []);
    return node.args.flatMap((side) =>
      usesIn(side, bound).map((found) => (asUse(side) ? { ...found, comparedWith } : found)),
    );
  }
  const binding = asBinding(node);
  if (!binding) return childrenOf(node).flatMap((child) => usesIn(child, bound));
  const inner = [...bound, binding.name];
  return [...usesIn(binding.source, bound), ...binding.body.flatMap((child) => usesIn(child, inner))];
}

const COMPREHENSIONS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);

export interface Binding {
  macro: string;
  name: string;
  source: ASTNode;
  body: ASTNode[];
}

/** A macro that brings in a variable: a comprehension over `source`, or `cel.bind`. */
export function asBinding(node: ASTNode): Binding | undefined {
  if (node.op !== 'rcall') return undefined;
  const [macro, receiver, [variable, first, ...rest]] = node.args;
  if (variable?.op !== 'id' || !first) return undefined;
  if (macro === 'bind') return { macro, name: variable.args, source: first, body: rest };
  if (!COMPREHENSIONS.has(macro)) return undefined;
  return { macro, name: variable.args, source: receiver, body: [first, ...rest] };
}

function childrenOf(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '.':
    case '.?':
      return [node.args[0]];
    case '!_':
    case '-_':
      return [node.args];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    default:
      return node.args;
  }
}

/** Every node, level by level. */
export function levelsOf(root: ASTNode): ASTNode[][] {
  const levels: ASTNode[][] = [];
  for (let level = [root]; level.length > 0; level = level.flatMap(childrenOf)) levels.push(level);
  return levels;
}

/** The library's message without its excerpt of the source. */
export function summaryOf(error: unknown): string {
  const { summary, message } = error as Error & { summary?: string };
  return (summary ?? message).split('\n')[0]!.slice(0, 200).replace(/\.$/, '');
}
