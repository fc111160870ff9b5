/** Remembers results by their text, and starts afresh once the texts add up to `maxCharacters`. */
export function memoize<Result extends object>(
  compute: (text: string) => Result,
  maxCharacters: number,
): (text: string) => Result {
  const results = new Map<string, Result>();
  let characters = 0;
  return (text) => {
    const known = results.get(text);
    if (known) return known;
    const result = compute(text);
    characters += text.length;
    if (characters > maxCharacters) {
      results.clear();
      characters = text.length;
    }
    results.set(text, result);
    return result;
  };
}
