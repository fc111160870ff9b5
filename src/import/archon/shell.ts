// Turns the values that Archon pastes into a shell script into reads of variables, so that they stay data.
// What a read looks like depends on the quotes around it, which is all that this scanner follows.

import { IN_CODE } from './references.ts';

/** `${{` is among them because a command cannot hold it. */
const MENTION = new RegExp(`${IN_CODE.source}|\\\\?\\$\\{\\{`, 'y');
const HEREDOC = /<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\(\w+)|([\w.-]+))/y;
const BACKGROUND = /(?<![&<>|;\\])&(?![&>])/y;
const CASE = /(?<![\w$./-])case\s+\S+\s+in\s/y;
const ESAC = /(?<![\w$./-])esac\b/y;
const WAIT = /(?<![\w$./-])wait(?![\w=./-])/y;
const AFTER_COMPARISON = /(?<=\s-(?:eq|ne|[lg][te])\s+["']?)/y;
const BEFORE_COMPARISON = /["']?\s+-(?:eq|ne|[lg][te])\s/y;
const INTERPRETER = String.raw`(?<![\w.-])(?:(?:ba|da|z)?sh|node|bun|perl|ruby|python[\d.]*)(?: +-[\w=-]*)*`;
/** Where a quoted text, or a here-document, is a program. */
const PROGRAM_TEXT = new RegExp(String.raw`(?<=\beval +|${INTERPRETER} +(?:-\w*[cep]|--eval) +)`, 'y');
const PROGRAM_INPUT = new RegExp(String.raw`(?<=${INTERPRETER} *)`, 'y');

/** How the script reads a value: `${NAME}`, or `$(<"$NAME")` for one in a file. */
export type Expansion = (mention: string) => string;

export interface Script {
  text: string;
  /** It starts something in the background, and does not wait for it. */
  leavesProcesses: boolean;
  /** A step's output stood in quotes, where Archon would have added quotes of its own. */
  hasQuotedOutput: boolean;
  /** An output in the text of another program, which would take it for code. */
  outputInProgram?: string;
}

interface Heredoc {
  end: string;
  stripsTabs: boolean;
  isLiteral: boolean;
  isProgram: boolean;
  /** Which piece of the result holds its operator. */
  piece: number;
}

/** Any other may hold a space, as the path of a home does on macOS. */
const isOneWord = (mention: string): boolean => mention === '$WORKFLOW_ID' || mention === '$BASE_BRANCH';

/** Bash evaluates a number's text, commands and all. With `@` for all but its digits, any other text is an error. */
const asNumber = (read: string): string => `$(tr -c '0-9 \\n-' @ <<<"${read}")`;

/** Undefined for a script that is nested too deep. */
export function rewriteShell(source: string, expand: Expansion): Script | undefined {
  try {
    return scan(source, expand);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function scan(source: string, expand: Expansion): Script {
  const scanner = new Scanner(source, expand);
  scanner.code('');
  return scanner.script;
}

class Scanner {
  readonly #source: string;
  readonly #expand: Expansion;
  readonly #pieces: string[] = [];
  readonly #heredocs: Heredoc[] = [];
  #at = 0;
  #leavesProcesses = false;
  #hasQuotedOutput = false;
  #outputInProgram: string | undefined;

  constructor(source: string, expand: Expansion) {
    this.#source = source;
    this.#expand = expand;
  }

  get script(): Script {
    return {
      text: this.#pieces.join(''),
      leavesProcesses: this.#leavesProcesses,
      hasQuotedOutput: this.#hasQuotedOutput,
      outputInProgram: this.#outputInProgram,
    };
  }

  code(closer: string): void {
    // A pattern of `case` ends with a bracket that closes nothing.
    for (let cases = 0; !this.#closes(cases > 0 ? '' : closer);) {
      if (this.#sees(CASE)) cases++;
      else if (cases > 0 && this.#sees(ESAC)) cases--;
      if (this.#mention((read, mention) => (isOneWord(mention) ? read : `"${read}"`), false)) continue;
      if (this.#expansion() || this.#quoted()) continue;
      if (this.#opens('((')) this.#arithmetic();
      else if (this.#opens('(')) this.code(')');
      else if (this.#opens('\n')) for (const heredoc of this.#heredocs.splice(0)) this.#heredocBody(heredoc);
      else if (!this.#opens('<<<') && !this.#comment() && !this.#heredoc()) this.#plain();
    }
  }

  #quoted(): boolean {
    const start = this.#at;
    if (this.#opens("$'")) this.#singleQuoted("$'");
    else if (this.#opens("'")) this.#singleQuoted("'");
    else if (this.#opens('"')) this.#interpolated('"');
    else return false;
    if (this.#sees(PROGRAM_TEXT, start)) this.#noteProgram(this.#source.slice(start, this.#at));
    return true;
  }

  #noteProgram(text: string): void {
    this.#outputInProgram ??= text.match(IN_CODE)?.find((mention) => mention.includes('.output'));
  }

  #append({ text, hasQuotedOutput, outputInProgram }: Script, closer: string): void {
    this.#hasQuotedOutput ||= hasQuotedOutput;
    this.#outputInProgram ??= outputInProgram;
    this.#pieces.push(text, closer);
  }

  #plain(): void {
    if (this.#sees(BACKGROUND)) this.#leavesProcesses = true;
    if (this.#sees(WAIT)) this.#leavesProcesses = false;
    this.#copy(1);
  }

  /** Inside double quotes, or a here-document that is not quoted. */
  #interpolated(closer: string): void {
    while (!this.#closes(closer))
      if (!this.#mention((read) => read, true) && !this.#expansion()) this.#copy(1);
  }

  #expansion(): boolean {
    if (this.#source[this.#at] === '\\') this.#copy(2);
    else if (this.#opens('$((')) this.#arithmetic();
    else if (this.#opens('$(')) this.code(')');
    else if (this.#opens('`')) this.#backquoted();
    else return false;
    return true;
  }

  #backquoted(): void {
    const end = this.#source.indexOf('`', this.#at);
    if (end < 0) return;
    this.#append(scan(this.#source.slice(this.#at, end), this.#expand), '`');
    this.#at = end + 1;
  }

  #singleQuoted(opener: string): void {
    while (!this.#closes("'")) {
      if (this.#mention((read) => `'"${read}"${opener}`, true)) continue;
      this.#copy(opener !== "'" && this.#source[this.#at] === '\\' ? 2 : 1);
    }
  }

  #arithmetic(): void {
    for (let depth = 2; depth > 0 && this.#at < this.#source.length;) {
      if (this.#mention(asNumber, false)) continue;
      depth += { '(': 1, ')': -1 }[this.#source[this.#at]!] ?? 0;
      this.#copy(1);
    }
  }

  #comment(): boolean {
    if (this.#source[this.#at] !== '#' || /[^\s;&|(]/.test(this.#source[this.#at - 1] ?? ' ')) return false;
    this.#pieces.push(this.#restOfLine().replaceAll('${{', '$ {{'));
    return true;
  }

  #heredoc(): boolean {
    const found = this.#sees(HEREDOC);
    if (!found) return false;
    const [whole, dash, single, double, escaped, bare] = found;
    const end = (single ?? double ?? escaped ?? bare)!;
    const isProgram = this.#sees(PROGRAM_INPUT) !== null;
    const piece = this.#pieces.length;
    this.#heredocs.push({ end, stripsTabs: dash === '-', isLiteral: !bare, isProgram, piece });
    this.#copy(whole.length);
    return true;
  }

  #heredocBody({ end, stripsTabs, isLiteral, isProgram, piece }: Heredoc): void {
    let body = '';
    let last = '';
    while (this.#at < this.#source.length && last === '') {
      const line = this.#restOfLine();
      const whole = line + (this.#source[this.#at++] ?? '');
      if ((stripsTabs ? line.replace(/^\t+/, '') : line) === end) last = whole;
      else body += whole;
    }
    if (isProgram) this.#noteProgram(body);
    const mentions = new RegExp(MENTION.source);
    if (isLiteral && !mentions.test(body)) return void this.#pieces.push(body, last);
    if (isLiteral) {
      // A quoted document expands nothing, so its quotes give way to an escape of all else that would be.
      const word = /^\w+$/.test(end) ? end : 'END_OF_IMPORTED_TEXT';
      this.#pieces[piece] = `<<${stripsTabs ? '-' : ''}${word}`;
      last = last.replace(end, () => word);
      const special = new RegExp(`(${IN_CODE.source}|\\$\\{\\{)|[\\\\$\`]`, 'g');
      body = body.replace(special, (found, mention?: string) => mention ?? `\\${found}`);
    }
    const inner = new Scanner(body, this.#expand);
    inner.#interpolated('');
    this.#append(inner.script, last);
  }

  #mention(wrap: (read: string, mention: string) => string, isQuoted: boolean): boolean {
    const [mention] = this.#sees(MENTION) ?? [];
    if (mention === undefined) return false;
    const isCompared =
      this.#sees(AFTER_COMPARISON) ?? this.#sees(BEFORE_COMPARISON, this.#at + mention.length);
    this.#at += mention.length;
    this.#hasQuotedOutput ||= isQuoted && mention.includes('.output');
    const read = isCompared ? asNumber(this.#expand(mention)) : this.#expand(mention);
    const needsBraces = /\w/.test(this.#source[this.#at] ?? '');
    this.#pieces.push(wrap(needsBraces ? read : read.replace(/^\$\{(\w+)\}$/, '$$$1'), mention));
    return true;
  }

  #sees(pattern: RegExp, at = this.#at): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.#source);
  }

  #opens(text: string): boolean {
    const isThere = this.#source.startsWith(text, this.#at);
    if (isThere) this.#copy(text.length);
    return isThere;
  }

  #closes(closer: string): boolean {
    return this.#at >= this.#source.length || (closer !== '' && this.#opens(closer));
  }

  #restOfLine(): string {
    const end = this.#source.indexOf('\n', this.#at);
    const line = this.#source.slice(this.#at, end < 0 ? undefined : end);
    this.#at += line.length;
    return line;
  }

  #copy(length: number): void {
    this.#pieces.push(this.#source.slice(this.#at, (this.#at += length)));
  }
}
