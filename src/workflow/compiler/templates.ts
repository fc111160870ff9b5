// Text and JSON with `${{ }}` in them, and the keys that hold a bare expression.

import { isMap } from '../json.ts';
import type { Expression, Template, ValueTemplate } from '../plan.ts';
import { positionIn, quote } from '../problems.ts';
import type { Json } from '../vocabulary.ts';
import { compileExpression, type Wanted } from './expressions.ts';
import { isDeclared, type Scope } from './scope.ts';
import type { Site } from './site.ts';

const OPEN = '${{';
const CLOSE = '}}';
const UNCLOSED =
  "This `${{` is never closed. Add `}}`, or write `${{ '${{' }}` for the characters themselves.";
/** How other tools mark a value. */
const FOREIGN = /(?:(?<!\$)\{\{|\$\{) *(inputs|steps|previous)\.([\w-]{1,100})/g;

export function compileTemplate(text: string, scope: Scope, site: Site): Template {
  return split(text, scope, (message) => site.report(message));
}

/** For text that is a whole file, in which problems have a line of their own. */
export function compileFileTemplate(text: string, scope: Scope, site: Site): Template {
  return split(text, scope, (message, offset) => site.report(message, positionIn(text, offset)));
}

/** `${{ }}` around the whole expression does no harm. */
export function compileBare(text: string, wanted: Wanted, scope: Scope, site: Site): Expression {
  let source = text.trim();
  if (source.startsWith(OPEN) && findClose(source, OPEN.length) === source.length - CLOSE.length) {
    source = source.slice(OPEN.length, -CLOSE.length).trim();
  }
  return compileExpression(source, scope, (message) => site.report(message), wanted);
}

export function compileValue(value: Json, scope: Scope, site: Site): ValueTemplate {
  const isLiteral = (part: ValueTemplate): boolean => 'literal' in part;
  if (Array.isArray(value)) {
    const list = value.map((item, index) => compileValue(item, scope, site.at(index)));
    return list.every(isLiteral) ? { literal: value } : { list };
  }
  if (isMap(value)) {
    const entries = Object.entries(value).map(([key, member]): [string, ValueTemplate] => [
      key,
      compileValue(member, scope, site.at(key)),
    ]);
    return entries.every(([, part]) => isLiteral(part)) ? { literal: value } : { entries };
  }
  if (typeof value !== 'string') return { literal: value };
  const text = compileTemplate(value, scope, site);
  if (!value.includes(OPEN)) return { literal: value };
  const [first] = text;
  return text.length === 1 && typeof first === 'object' ? { expression: first } : { text };
}

function split(text: string, scope: Scope, report: (message: string, offset: number) => void): Template {
  const parts: Template = [];
  let done = 0;
  const keepUntil = (end: number): void => {
    const plain = text.slice(done, end);
    if (plain === '') return;
    parts.push(plain);
    for (const { 0: written, 1: variable, 2: name, index } of plain.matchAll(FOREIGN)) {
      if (!isDeclared(variable!, name!, scope)) continue;
      const remedy = "Write `${{ }}` around it, or `${{ '{' }}` for a brace that is meant.";
      report(`${quote(`${written}…`)} would be passed on as it stands. ${remedy}`, done + index);
    }
  };
  for (let open = text.indexOf(OPEN); open >= 0; open = text.indexOf(OPEN, done)) {
    const close = findClose(text, open + OPEN.length);
    if (close < 0) {
      report(UNCLOSED, open);
      break;
    }
    keepUntil(open);
    const source = text.slice(open + OPEN.length, close).trim();
    parts.push(compileExpression(source, scope, (message) => report(message, open)));
    done = close + CLOSE.length;
  }
  keepUntil(text.length);
  return parts;
}

/** Skips the braces of CEL's strings and maps. Where those do not pair up, CEL will have more to say. */
function findClose(text: string, start: number): number {
  let depth = 0;
  let mark = '';
  for (let index = start; index < text.length; index++) {
    const character = text[index]!;
    if (mark) {
      if (character === '\\') index++;
      else if (character === mark) mark = '';
    } else if (character === '"' || character === "'") mark = character;
    else if (depth === 0 && text.startsWith(CLOSE, index)) return index;
    else if (character === '{') depth++;
    else if (character === '}') depth--;
  }
  return text.indexOf(CLOSE, start);
}
