// Archon's `when`, which compares text, as CEL.

import { quote } from '../../workflow/problems.ts';
import { asText, joined, literal, type Value } from './cel.ts';
import type { Reader } from './references.ts';

const COMPARISON =
  /\s*\$(?:INPUTS\.(?<input>[\w-]+)|(?<node>[\w-]+)\.(?:output(?:\.(?<field>\w+))?|(?<short>\w+)))\s*(?<operator>[=!<>]=|[<>])\s*(?:'(?<quoted>[^']*)'|(?<bare>-?\d+(?:\.\d+)?|true|false|\$INPUTS\.[\w-]+))\s*(?<next>&&|\|\||$)/y;
const NUMBER = /^-?\d+(\.\d+)?$/;

export function convertCondition(when: string, reader: Reader): string {
  let cel = '';
  for (let at = 0, next = 'first'; next !== '';) {
    COMPARISON.lastIndex = at;
    const found = COMPARISON.exec(when);
    if (!found) return reader.block(`${quote(when)} is not a condition that Archon can read.`).cel;
    at += found[0].length;
    const { input, node, field, short, operator, quoted, bare } = found.groups!;
    const left = input === undefined ? reader.output(node!, field ?? short) : joined(reader.input(input));
    next = found.groups!.next!;
    cel += compare(left, operator!, quoted ?? bare!, reader) + (next && ` ${next} `);
  }
  return cel;
}

function compare(left: Value, operator: string, right: string, reader: Reader): string {
  const given = right.includes('$INPUTS.') ? reader.parts(right) : [right];
  const expected = given.every((part) => typeof part === 'string') ? given.join('') : undefined;
  if (operator !== '==' && operator !== '!=') {
    const bound = expected === undefined ? numberIn(joined(given)) : { test: [], cel: expected };
    if (expected !== undefined && !NUMBER.test(expected)) return 'false';
    const number = numberIn(left);
    return [...number.test, ...bound.test, `${number.cel} ${operator} ${bound.cel}`].join(' && ');
  }
  if (expected === undefined) return `${asText(left)} ${operator} ${asText(joined(given))}`;
  const isSameType = left.type === 'boolean' && (expected === 'true' || expected === 'false');
  return isSameType
    ? `${left.cel} ${operator} ${expected}`
    : `${asText(left)} ${operator} ${literal(expected)}`;
}

/** Like Archon, it reads the number that a text starts with, and is false without one. */
function numberIn(value: Value): { test: string[]; cel: string } {
  if (value.type === 'number') return { test: [], cel: value.cel };
  const text = `${asText(value)}.trim()`;
  const start = '^-?[0-9]+([.][0-9]+)?';
  return {
    test: [`${text}.matches('${start}')`],
    cel: `double(${text}.substring(0, size(${text}) - size(${text}.without('${start}'))))`,
  };
}
