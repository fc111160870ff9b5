// Wherever Archon would paste a value into code, the real interpreter must get it as data.

import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { rewriteJavaScript, rewritePython } from '../../src/import/archon/scripts.ts';
import { rewriteShell } from '../../src/import/archon/shell.ts';
import { needs } from '../support/needs.ts';

const AWKWARD = `it's "$(echo run)" \`echo run\` \\n * \${{ 7 }}`;
const printed = (program: string, args: string[], V: string): string =>
  execFileSync(program, args, {
    env: { PATH: process.env.PATH, V, BRACES: '${{' },
    encoding: 'utf8',
  }).trimEnd();
const shell = (source: string) =>
  rewriteShell(source, (mention) => (mention.endsWith('{{') ? '${BRACES}' : '${V}'));

test.for<[string, string]>([
  ['x=$a-b.output.f; printf %s "$x"', 'V'],
  ['printf %s $a.output.f.yaml', 'V.yaml'],
  ['printf %s "got $a.output!"', 'got V!'],
  ["printf %s 'got $a.output, $HOME'", 'got V, $HOME'],
  ["printf %s $'a\\'$a.output\\tb'", "a'V\tb"],
  ['printf %s "$(printf %s $a.output)"', 'V'],
  ['printf %s "`printf %s $a.output`"', 'V'],
  ["# it's $nobody.output\nprintf %s $a.output", 'V'],
  ['set -- a#b; printf %s "$#" $# $a.output', '11V'],
  ['cat <<EOF\nit\'s "$a.output"\nEOF\nprintf %s $a.output', 'it\'s "V"\nV'],
  ["cat <<'EOF'\n$HOME `x` \\ $a.output\nEOF", '$HOME `x` \\ V'],
  ["cat <<-'E F' | cat\n\t$a.output\n\tE F", 'V'],
  ["printf %s \"$(cat <<'EOF'\nit's ) $a.output\nEOF\n)\"", "it's ) V"],
  ['cat <<< $a.output', 'V'],
  ['echo $((1 << 2)); printf %s $a.output', '4\nV'],
  ['printf %s "$(case x in x) printf %s $a.output;; esac)"', 'V'],
  ['printf %s "\\$a.output"', '$a.output'],
  ['printf %s \'$ARTIFACTS_DIR/x\' "$ARTIFACTS_DIRs"', 'V/xVs'],
  ['printf "<%s>" $ARTIFACTS_DIR/x', '<V/x>'],
  ['printf %s \'${{ a }}\' "\\${{ b }}"', '${{ a }}${{ b }}'],
])('bash: %s', ([source, expected]) => {
  const { text } = shell(source);
  expect(text).not.toContain('${{');
  expect(printed('bash', ['--norc', '-c', text], AWKWARD)).toBe(expected.replaceAll('V', () => AWKWARD));
});

test.for([
  '(( $a.output + 1 == 42 ))',
  '[[ $a.output -gt 4 ]]',
  '[[ 4 -lt "$a.output" ]]',
  '[ $a.output -eq 41 ]',
])('%s gets a number, and runs no other text', (condition) => {
  const { text } = shell(`exec 3>&1 2>/dev/null\n${condition} && echo yes\ntrue`);
  const values = ['41', 'x[$(echo ran >&3)41]', '4.1'];
  expect(values.map((value) => printed('bash', ['--norc', '-c', text], value))).toEqual(['yes', '', '']);
});

test.for<[string, boolean]>([
  ['bash -lc "echo $a.output"', true],
  ["x=`node -e 'console.log($a.output)'`", true],
  ['eval "x=$a.output"', true],
  ['python3 - <<EOF\nprint($a.output)\nEOF', true],
  ['python3 -c "import sys; print(sys.argv)" "$a.output"', false],
  ['python3 sum.py <<EOF\n$a.output\nEOF', false],
  ['./publish.sh -c "$a.output"; echo -e "$a.output"; node -e "open($ARTIFACTS_DIR)"', false],
])('%j has an output in the text of a program: %s', ([source, expected]) => {
  expect(shell(source).outputInProgram).toBe(expected ? '$a.output' : undefined);
});

test('other dollar signs are left as they are', () => {
  const source = 'f() { echo "$1 ${x:-y} $HOME $<node>.output $a.outcome"; }\nawk \'{print $2}\'\n';
  expect(shell(source).text).toBe(source);
});

test.for<[string, boolean]>([
  ['serve > log 2>&1 &\necho $!', true],
  ['(nohup serve &)', true],
  ['a & b & wait', false],
  ['a && b 2>&1 &> log |& c; echo "&" # &', false],
])('%j leaves processes: %s', ([source, expected]) => {
  expect(shell(source).leavesProcesses).toBe(expected);
});

const lookUp = () => ({ name: 'V', isFile: false });
const JSON_VALUE = JSON.stringify({ said: AWKWARD });

test.for([
  'const value = $a.output; console.log(value.said)',
  'console.log(JSON.parse(String.raw`$a.output`).said)',
  "/'/.test(''); // it's $nobody.output\nconsole.log(JSON.parse(' $a.output'.trim()).said)",
  'console.log(JSON.parse(`${""}$a.output`).said)',
])('JavaScript: %s', (source) => {
  expect(printed(process.execPath, ['-e', rewriteJavaScript(source, lookUp)!], JSON_VALUE)).toBe(AWKWARD);
});

test.for([
  'print($a.output["said"])',
  'x = ("[$a.output"  # (\n  "]")\ny = "$a.output"\n"a remark"\nprint(json.loads(x)[0]["said"] if x == f"[{y}]" else x)',
  "import json  # it's $nobody.output\nprint(json.loads('$a.output')['said'])",
  'import json\nprint(json.loads(r"""{"inner": $a.output}""")["inner"]["said"])',
])('Python: %s', (source, context) => {
  needs(context, 'python');
  expect(printed('python3', ['-c', rewritePython(source, lookUp)], JSON_VALUE)).toBe(AWKWARD);
});
