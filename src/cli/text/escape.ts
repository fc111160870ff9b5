// Text from users, steps and agents must stay text: it may not move the cursor, hide or reorder anything.

import { stripVTControlCharacters } from 'node:util';

/** Controls other than tab and newline, bidirectional marks, and invisible characters that emoji do not need. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;
const CONTROL_PICTURES = 0x2400;

/** Shows every unsafe character and drops nothing, as material for a decision must. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.codePointAt(0)!;
    if (code < 0x20) return String.fromCodePoint(CONTROL_PICTURES + code);
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** For what programs print, where colours and progress bars are only noise. */
export function readable(text: string): string {
  return visible(stripVTControlCharacters(text).replace(/\r\n?/g, '\n'));
}

export function oneLine(text: string): string {
  return readable(text).replace(/\s+/g, ' ').trim();
}

/** The same JSON value, with the unsafe characters that `JSON.stringify` lets through written as escapes. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
