const MAX_LENGTH = 40_000;
const MAX_MARKS_IN_BLOCK = 600;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[*+-][ \t]|\d+[.)][ \t])){20}/m;

/** The parser's time grows with the square of a block's marks, and its stack with their nesting. */
export function isCheapToParse(markdown: string): boolean {
  return (
    markdown.length <= MAX_LENGTH &&
    !DEEP_NESTING.test(markdown) &&
    markdown
      .split(/\n[ \t\r]*\n/)
      .every((block) => block.replace(/[^*_~[\]|]/g, '').length <= MAX_MARKS_IN_BLOCK)
  );
}
