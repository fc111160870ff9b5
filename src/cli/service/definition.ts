// What each service manager is told, as data.

/** The coordinator of one home, for one user. Paths are in the form of the platform. */
export interface Subject {
  /** Tells the homes of one user apart. */
  name: string;
  /** Node, the coordinator's program and its arguments. */
  argv: string[];
  home: string;
  log: string;
  userHome: string;
  uid: number;
  env: Record<string, string | undefined>;
}

export interface Definition {
  file: string;
  content: string | Buffer;
  /** The commands that make the manager know the file. */
  register: string[][];
  start: string[];
  /** After it the manager starts nothing again. */
  unregister: string[];
  /** Where its log is, and then whatever else its user should know. */
  advice: string[];
}

export const escapeXml = (text: string): string =>
  text.replaceAll(/[&<>"'\r]/g, (character) => `&#${character.codePointAt(0)};`);
