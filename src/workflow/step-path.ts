/** True for the step `outer` itself, and for every step, pass and member inside it. */
export function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}

/** `fix[2].test` becomes `fix.test`, which stands for that step in every pass. */
export function withoutIndices(path: string): string {
  return path.replace(/\[\d+\]/g, '');
}

/** The engine's own steps have ids that start with `@`. */
export function isEnginePath(path: string): boolean {
  return /(^|\.)@/.test(path);
}
