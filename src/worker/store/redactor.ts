import type { Json } from '../../protocol/executor.ts';

const MASK = '***';
const NOTHING = Buffer.alloc(0);

/** Masks secrets in a stream of bytes. It holds back an ending that the next chunk could make a secret. */
export class Redactor {
  /** One character a byte, longest first, so that matching is exact for any content. */
  readonly #needles: string[];
  readonly #pattern: RegExp | undefined;
  #held = '';

  constructor(secrets: string[]) {
    this.#needles = [...new Set(secrets.flatMap(spellings))]
      .map((secret) => Buffer.from(secret).toString('latin1'))
      .sort((a, b) => b.length - a.length);
    if (this.#needles.length > 0) {
      this.#pattern = new RegExp(this.#needles.map((needle) => RegExp.escape(needle)).join('|'), 'g');
    }
  }

  push(chunk: Buffer): Buffer {
    if (!this.#pattern) return chunk;
    const text = this.#held + chunk.toString('latin1');
    let undecided = this.#undecidedFrom(text, 0);
    let position = 0;
    let clean = '';
    for (const match of text.matchAll(this.#pattern)) {
      if (match.index >= undecided) break;
      clean += text.slice(position, match.index) + MASK;
      position = match.index + match[0].length;
      if (position > undecided) undecided = this.#undecidedFrom(text, position);
    }
    this.#held = text.slice(undecided);
    return Buffer.from(clean + text.slice(position, undecided), 'latin1');
  }

  get isHolding(): boolean {
    return this.#held !== '';
  }

  /** Whether `next` goes on with the secret that what is held back may begin. */
  continuesSecret(next: Buffer): boolean {
    const text = this.#held + next.toString('latin1');
    return (
      this.isHolding && this.#needles.some((needle) => text.startsWith(needle) || needle.startsWith(text))
    );
  }

  end(): Buffer {
    if (!this.#pattern) return NOTHING;
    const rest = this.#held.replace(this.#pattern, MASK);
    this.#held = '';
    return Buffer.from(rest, 'latin1');
  }

  /** Where the longest ending of `text` starts that is the beginning of a secret. */
  #undecidedFrom(text: string, from: number): number {
    const longest = this.#needles[0]?.length ?? 0;
    for (let start = Math.max(from, text.length - longest + 1); start < text.length; start++) {
      const ending = text.slice(start);
      if (this.#needles.some((needle) => needle.length > ending.length && needle.startsWith(ending))) {
        return start;
      }
    }
    return text.length;
  }
}

/** A secret read from a file often ends in a newline that is not printed, and JSON escapes some of it. */
export function spellings(secret: string): string[] {
  const trimmed = secret.trim();
  return trimmed === '' ? [] : [trimmed, JSON.stringify(trimmed).slice(1, -1)];
}

export function redactText(text: string, secrets: string[]): string {
  if (secrets.length === 0) return text;
  const redactor = new Redactor(secrets);
  return Buffer.concat([redactor.push(Buffer.from(text)), redactor.end()]).toString();
}

export function redactJson(value: Json, secrets: string[]): Json {
  if (secrets.length === 0 || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => redactJson(item, secrets));
  if (typeof value === 'object') {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [redactText(key, secrets), redactJson(item, secrets)]),
    );
  }
  const text = redactText(String(value), secrets);
  return text === String(value) ? value : text;
}
