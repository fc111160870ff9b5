/**
 * The path to the first place where two values differ, or undefined if they do not. A member that is undefined counts
 * as absent, as it does in JSON, and the values may be cyclic.
 */
export function firstDifference(left: unknown, right: unknown): string | undefined {
  const compared = new Map<object, Set<unknown>>();
  const queue: [a: unknown, b: unknown, path: string][] = [[left, right, '']];
  for (const [a, b, path] of queue) {
    if (a === b) continue;
    if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return path;
    const partners = compared.get(a) ?? new Set();
    if (partners.has(b)) continue;
    compared.set(a, partners.add(b));
    const [ours, theirs] = [membersOf(a), membersOf(b)];
    for (const name of new Set([...ours.keys(), ...theirs.keys()])) {
      queue.push([ours.get(name), theirs.get(name), path ? `${path}.${String(name)}` : String(name)]);
    }
  }
  return undefined;
}

function membersOf(value: object): Map<unknown, unknown> {
  if (value instanceof Map) return value;
  return new Map(Object.entries(value instanceof Set ? [...value] : value));
}
