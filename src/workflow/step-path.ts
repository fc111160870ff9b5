/** True for the step `outer` itself, and for every step, pass and member inside it. */
export function isWithin(path: string, outer: string): boolean {
  return path.startsWith(outer) && (path.length === outer.length || '.['.includes(path[outer.length]!));
}

/** `fix[2].test` becomes `fix.test`, which stands for that step in every pass. */
export function withoutIndices(path: string): string {
  return path.includes('[') ? path.replaceAll(/\[\d+\]/g, '') : path;
}

/** Whether a human's `--repeat` names cover a step. Indices do not matter, and a branch covers what is in it. */
export function isCovered(path: string, names: readonly string[]): boolean {
  return names.some((name) => isWithin(withoutIndices(path), withoutIndices(name)));
}

/** The ids and indices in a path. */
export function partsOf(path: string): string[] {
  return path.match(/[^.[\]]+/g) ?? [];
}

/** The engine's own steps have ids that start with `@`. */
export function isEnginePath(path: string): boolean {
  return /(^|\.)@/.test(path);
}
