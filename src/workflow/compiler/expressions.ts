// Checks one CEL expression against what can be seen from its place.

import type { ASTNode } from '@marcbachmann/cel-js';
import { formatBound, MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH } from '../bounds.ts';
import { compilePattern } from '../cel/patterns.ts';
import {
  asText,
  asUse,
  environment,
  levelsOf,
  summaryOf,
  usesIn,
  VARIABLES,
  type Use,
} from '../cel/syntax.ts';
import { RESULT_FIELDS, type Expression, type Reference } from '../plan.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import { ERROR_KINDS, STEP_STATUSES } from '../vocabulary.ts';
import { knownBySchema, knownOfResult, mismatch, type Known } from './comparisons.ts';
import type { WrittenStep } from './format.ts';
import { findAncestor, framesOf, isDeclared, type Scope } from './scope.ts';

export type Report = (message: string) => void;
export type Wanted = 'bool' | 'list';

const RUN_FIELDS = ['id', 'branch', 'base', 'source', 'shared'];
const ERROR_FIELDS = ['kind', 'message'];
/** Names that CEL itself defines. */
const BUILT_IN = new Set('bool bytes cel double google int list map null_type string type uint'.split(' '));
const WHOLE_RESULT = RESULT_FIELDS.filter((field) => field !== 'outputFile');
const WANTED: Record<Wanted, string> = {
  bool: 'true or false. Compare it with something, using `==`',
  list: 'a list. Name one, or write it as `[a, b]`',
};

export function compileExpression(source: string, scope: Scope, report: Report, wanted?: Wanted): Expression {
  const hyphenated = (): string | undefined => hyphenatedName(source, scope);
  const ast = check(source, scope, (message) => report(hyphenated() ?? message), wanted);
  if (!ast) return { source, reads: [] };
  const whole = asUse(ast);
  const wholeOutput = whole && isResult(whole) && whole.keys.length === 2 && whole.keys[1] === 'output';
  return { source, reads: referencesOf(usesIn(ast)), ...(wholeOutput && { wholeOutput }) };
}

function check(source: string, scope: Scope, report: Report, wanted?: Wanted): ASTNode | undefined {
  if (source.length > MAX_EXPRESSION_LENGTH) {
    report(
      `The expression is longer than ${formatBound(MAX_EXPRESSION_LENGTH)} characters. Compute it in a \`call\` step.`,
    );
    return undefined;
  }
  try {
    const parsed = environment.parse(source);
    checkNodes(parsed.ast);
    for (const use of usesIn(parsed.ast)) checkUse(use, scope, report);
    const { type = 'dyn', error } = parsed.check();
    if (error && error.code !== 'unknown_variable') throw error;
    if (wanted && type !== 'dyn' && !type.startsWith(wanted))
      report(`${quote(source)} must give ${WANTED[wanted]}.`);
    return parsed.ast;
  } catch (error) {
    report(`${quote(source)} is not a valid expression: ${summaryOf(error)}. ${syntaxRemedy(source)}`);
    return undefined;
  }
}

function checkNodes(root: ASTNode): void {
  const levels = levelsOf(root);
  if (levels.length > MAX_EXPRESSION_DEPTH)
    throw new Error(`It is nested more than ${MAX_EXPRESSION_DEPTH} deep`);
  for (const node of levels.flat()) {
    if (node.op !== 'rcall' || !['matches', 'without'].includes(node.args[0])) continue;
    for (const pattern of node.args[2].map(asText)) if (pattern !== undefined) compilePattern(pattern);
  }
}

function syntaxRemedy(source: string): string {
  if (source.includes('${{')) return 'Write the whole of it bare, without `${{ }}`.';
  if (source.includes('matches')) return 'Write CEL, with patterns in RE2 syntax.';
  if (/[^=!<>]=[^=]|===|\b(and|or|not)\b/.test(source)) return 'CEL writes `==`, `!=`, `&&`, `||` and `!`.';
  return 'Write CEL, such as `steps.test.exitCode == 0`.';
}

function isResult({ variable }: Use): boolean {
  return variable === 'steps' || variable === 'previous';
}

function checkUse(use: Use, scope: Scope, report: Report): void {
  const { variable, keys } = use;
  const isInside = (...kinds: string[]): boolean => framesOf(scope).some(({ kind }) => kinds.includes(kind));
  switch (variable) {
    case 'steps':
    case 'previous':
      return checkResult(use, scope, report);
    case 'inputs': {
      const inputs = scope.source.written.inputs ?? {};
      if (keys[0] === undefined) return;
      if (Object.hasOwn(inputs, keys[0]))
        return checkComparison(use, keys.length === 1 ? knownBySchema(inputs[keys[0]]) : undefined, report);
      const remedy = advise(keys[0], Object.keys(inputs), 'Declare it under `inputs`.');
      return report(`Unknown input ${quote(keys[0])}. ${remedy}`);
    }
    case 'run':
      return checkWord(keys[0], RUN_FIELDS, 'a field of `run`', report);
    case 'proposal':
      if (!scope.inChangeRule) return report('`proposal` exists only in `changes.auto`.');
      return checkWord(keys[0], ['added', 'by', 'reason', 'revision'], 'a field of `proposal`', report);
    case 'item':
      if (!isInside('each')) report('`item` exists only in the steps under `each`. Move this there.');
      return;
    case 'index':
      if (!isInside('each', 'loop')) report('`index` exists only under `each` or `loop`. Move this there.');
      return;
    default:
      if (variable !== 'feedback' && !BUILT_IN.has(variable)) report(unknownVariable(variable, scope));
  }
}

function unknownVariable(name: string, scope: Scope): string {
  const isStep = framesOf(scope).some(({ graph }) => graph.positions.has(name));
  const owner = Object.hasOwn(scope.source.written.inputs ?? {}, name) ? 'inputs' : isStep && 'steps';
  const remedy = owner ? `Did you mean \`${owner}.${name}\`?` : advise(name, VARIABLES, '');
  return `Unknown name ${quote(name)}. ${remedy} Text needs quotes, as in \`'${name}'\`.`;
}

function checkComparison(
  { variable, keys, comparedWith }: Use,
  known: Known | undefined,
  report: Report,
): void {
  const problem = mismatch([variable, ...keys].join('.'), known, comparedWith);
  if (problem) report(problem);
}

function checkResult(use: Use, scope: Scope, report: Report): void {
  const { variable, keys, comparedWith = [] } = use;
  const [id, field, inner] = keys;
  if (id === undefined) {
    return report(
      `\`${variable}\` must be followed by a fixed id. Write \`${variable}.ID\` or \`${variable}["ID"]\`.`,
    );
  }
  const step = (variable === 'steps' ? findAncestor : findPrevious)(id, scope, report);
  if (keys.length === 2) checkComparison(use, knownOfResult(step, field!, scope), report);
  checkWord(field, RESULT_FIELDS, "a field of a step's result", report);
  if (field === 'error') checkWord(inner, ERROR_FIELDS, 'a field of `error`', report);
  // Both are empty where there is nothing to tell.
  for (const word of comparedWith.map(String).filter(Boolean)) {
    if (field === 'status') checkWord(word, STEP_STATUSES, 'a status', report);
    if (field === 'error' && inner === 'kind') checkWord(word, ERROR_KINDS, 'a kind of error', report);
  }
}

function findPrevious(id: string, scope: Scope, report: Report): WrittenStep | undefined {
  const loops = framesOf(scope).filter(({ kind }) => kind === 'loop');
  const loop = loops.find(({ graph }) => graph.positions.has(id));
  if (loop) return loop.graph.steps.get(id);
  const ids = loops.flatMap(({ graph }) => graph.ids);
  report(
    loops.length === 0
      ? '`previous` exists only inside a `loop`. Use `steps` here.'
      : `No loop around this has a step ${quote(id)}. ${advise(id, ids, 'Name a step directly under the loop.')}`,
  );
  return undefined;
}

function checkWord(word: string | undefined, words: readonly string[], what: string, report: Report): void {
  if (word === undefined || words.includes(word)) return;
  report(`${quote(word)} is not ${what}. ${advise(word, words, `Use one of ${words.join(', ')}.`)}`);
}

/** CEL reads `steps.a-b` as a subtraction, which would be reported in a way that helps nobody. */
function hyphenatedName(source: string, scope: Scope): string | undefined {
  for (const [, variable, name = ''] of source.matchAll(/\b(steps|previous|inputs)\.(\w+-[\w-]*\w)/g)) {
    if (isDeclared(variable!, name, scope))
      return `In \`${variable}.${name}\`, the hyphen reads as a minus. Write \`${variable}["${name}"]\`.`;
  }
  return undefined;
}

function referencesOf(uses: Use[]): Reference[] {
  const byStep = Map.groupBy(uses.filter(isResult), ({ variable, keys }) => `${variable}.${keys[0]}`);
  return Array.from(byStep.values(), (ofStep): Reference => {
    const read = new Set(ofStep.flatMap(({ keys }) => keys[1] ?? WHOLE_RESULT));
    const { variable, keys } = ofStep[0]!;
    const fields = RESULT_FIELDS.filter((field) => read.has(field));
    return { from: variable as Reference['from'], id: keys[0]!, fields };
  });
}
