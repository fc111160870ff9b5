type Environment = Record<string, string | undefined>;

const INHERITED = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE', 'TZ'];

/** The named variables that are set. */
export function variablesIn(environment: Environment, names: readonly string[]): Record<string, string> {
  const values: Record<string, string> = {};
  for (const name of names) {
    const value = environment[name];
    if (value !== undefined) values[name] = value;
  }
  return values;
}

/** All that steps inherit from their starter without asking. It is stored with the run. */
export function inherited(environment: Environment): Record<string, string> {
  return variablesIn(environment, INHERITED);
}
