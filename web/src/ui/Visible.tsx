import type { ReactNode } from 'react';

/** Controls but for tab and newline, marks that reorder text, and characters that show as nothing. */
const HIDDEN = /((?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;
/** Ends with one of the two that emoji are made with, right after a picture. */
const IN_EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}](?:\ufe0f|\ufe0f?\u200d)$/u;

export const HIDDEN_MARK = 'hidden-character';

export interface Piece {
  text: string;
  isMark: boolean;
}

/** Splits text so that each hidden character becomes a mark such as `U+202E`. Nothing is dropped. */
export function piecesOf(text: string): Piece[] {
  let offset = 0;
  return text.split(HIDDEN).map((part, index) => {
    const before = text.slice(Math.max(0, offset - 3), offset);
    offset += part.length;
    if (index % 2 === 0 || IN_EMOJI.test(before + part)) return { text: part, isMark: false };
    return { text: `U+${part.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`, isMark: true };
  });
}

/** Text from a user, a step or an agent. It can neither hide anything nor reorder what is around it. */
export function Visible({ children }: { children: string }): ReactNode {
  if (!HIDDEN.test(children)) return children;
  return piecesOf(children).map(({ text, isMark }, index) =>
    isMark ? (
      <span key={index} className={HIDDEN_MARK}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
