// As shell.ts, for inline JavaScript and Python. Archon pastes values into these as they are.

import jsTokens from 'js-tokens';
import { IN_CODE } from './references.ts';

/** The variable that holds a value, or the path of a file with it. */
export type Lookup = (mention: string) => { name: string; isFile: boolean };

/** Stands for a mention while the source is split into tokens. */
const HOLE = '\0';
const PYTHON_TOKEN = /#[^\n]*|[rbfu]{0,2}("""|'''|"|')(?:\\.|(?!\1)[^\\])*\1|[\0()[\]{}]/gis;
const NEXT_STRING = /^(?:\s|\\\n|#.*\n)*[rbfu]{0,2}["']/i;

function withHoles(source: string): {
  text: string;
  fill: (text: string, by: (mention: string) => string) => string;
} {
  const mentions = (source.match(IN_CODE) ?? []).values();
  return {
    text: source.replace(IN_CODE, HOLE),
    fill: (text, by) => text.replaceAll(HOLE, () => by(mentions.next().value!)),
  };
}

/** Undefined where a value stands in a regular expression. */
export function rewriteJavaScript(source: string, lookUp: Lookup): string | undefined {
  const read = (mention: string): string => {
    const { name, isFile } = lookUp(mention);
    return isFile ? `require('node:fs').readFileSync(process.env.${name}, 'utf8')` : `process.env.${name}`;
  };
  const { text, fill } = withHoles(source);
  let result = '';
  for (const { type, value } of jsTokens(text)) {
    if (!value.includes(HOLE)) result += value;
    else if (type === 'RegularExpressionLiteral') return undefined;
    else if (type.endsWith('Comment')) result += fill(value, (mention) => mention);
    else if (type.includes('Template')) result += fill(value, (mention) => `\${${read(mention)}}`);
    else if (type !== 'StringLiteral') result += fill(value, (mention) => `JSON.parse(${read(mention)})`);
    else result += `(${fill(value, (mention) => `${value[0]} + ${read(mention)} + ${value[0]}`)})`;
  }
  return result;
}

export function rewritePython(source: string, lookUp: Lookup): string {
  const read = (mention: string): string => {
    const { name, isFile } = lookUp(mention);
    return isFile ? `open(os.environ['${name}'], encoding='utf-8').read()` : `os.environ['${name}']`;
  };
  const { text, fill } = withHoles(source);
  let depth = 0;
  let replacements = '';
  const result = text.replace(PYTHON_TOKEN, (token: string, quote: string | undefined, at: number) => {
    if (token === HOLE) return fill(token, (mention) => `json.loads(${read(mention)})`);
    if (token.startsWith('#')) return fill(token, (mention) => mention);
    if (quote === undefined) {
      depth += '([{'.includes(token) ? 1 : -1;
      return token;
    }
    const marked = fill(token, (mention) => {
      replacements += `.replace('<${mention}>', ${read(mention)})`;
      return `<${mention}>`;
    });
    // Strings side by side are one, so nothing may come between them.
    const gap = NEXT_STRING.exec(text.slice(at + token.length))?.[0];
    if (gap !== undefined && (depth > 0 || !/(?<!\\)\n/.test(gap))) return marked;
    const whole = marked + replacements;
    replacements = '';
    return whole;
  });
  return result === source ? source : `import json, os\n${result}`;
}
