const MAX_DEPTH = 200;

/** What in `value` JSON would lose or refuse, if anything. Undefined members are left out, as usual. */
export function jsonProblem(value: unknown, depth = 0): string | undefined {
  if (value === null || value === undefined || typeof value === 'string' || typeof value === 'boolean') {
    return undefined;
  }
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : ` is ${value}`;
  if (typeof value !== 'object') return ` is a ${typeof value}`;
  if (depth > MAX_DEPTH)
    throw new Error(`The function's result is not JSON: it is circular, or nested too deeply.`);
  if ('toJSON' in value && typeof value.toJSON === 'function') return undefined;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind !== 'Object' && kind !== 'Array') return ` is a ${kind}`;
  for (const [key, member] of Object.entries(value)) {
    const problem = jsonProblem(member, depth + 1);
    if (problem !== undefined) return (kind === 'Array' ? `[${key}]` : `.${key}`) + problem;
  }
  return undefined;
}
