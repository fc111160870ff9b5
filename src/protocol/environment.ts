type Environment = Record<string, string | undefined>;

const INHERITED = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE', 'TZ'];
/** Programs there do not start without the first, or find their settings without the others. */
const ON_WINDOWS = [
  'SYSTEMROOT',
  'SYSTEMDRIVE',
  'WINDIR',
  'COMSPEC',
  'PATHEXT',
  'TEMP',
  'TMP',
  'USERNAME',
  'USERPROFILE',
  'APPDATA',
  'LOCALAPPDATA',
  'PROGRAMDATA',
  'PROGRAMFILES',
  'PROGRAMFILES(X86)',
];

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
export function inherited(environment: Environment, platform = process.platform): Record<string, string> {
  if (platform !== 'win32') return variablesIn(environment, INHERITED);
  const named = Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [name.toUpperCase(), value]),
  );
  return variablesIn({ HOME: named.USERPROFILE, ...named }, [...INHERITED, ...ON_WINDOWS]);
}
