const INHERITED = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE', 'TZ'];

/** The named variables that are set in this process. */
export function borrow(names: readonly string[]): Record<string, string> {
  const values: Record<string, string> = {};
  for (const name of names) {
    const value = process.env[name];
    if (value !== undefined) values[name] = value;
  }
  return values;
}

/** All that steps inherit from their starter without asking. It is stored with the run. */
export function starterEnvironment(): Record<string, string> {
  return borrow(INHERITED);
}
