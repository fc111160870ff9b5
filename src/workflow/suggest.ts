import { distance } from 'fastest-levenshtein';
import { MAX_NAME_LENGTH } from './bounds.ts';
import { quote } from './problems.ts';

const MAX_LISTED = 12;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function suggest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > MAX_NAME_LENGTH) return undefined;
  const typed = fold(word);
  let best: string | undefined;
  let fewest = Math.min(Math.max(1, Math.floor(typed.length / 3)) + 1, typed.length);
  for (const candidate of candidates) {
    const edits = editsBetween(typed, fold(candidate));
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** The remedy for an unknown name: the likely one, else the choices where they are few, else `otherwise`. */
export function advise(word: string, candidates: Iterable<string>, otherwise: string): string {
  const names = [...candidates];
  const likely = suggest(word, names);
  if (likely !== undefined) return `Did you mean ${quote(likely)}?`;
  if (names.length === 0 || names.length > MAX_LISTED) return otherwise;
  return `Use ${names.length > 1 ? 'one of ' : ''}${names.map(quote).join(', ')}.`;
}

function fold(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}

/** Two swapped letters are one slip, though they are two edits. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  const letters = (word: string): string => word.split('').sort().join('');
  return edits === 2 && letters(a) === letters(b) ? 1 : edits;
}
