// What an engine has to do to be measured. Every step adds one, so a result proves that all of them ran.

export interface Contender {
  /** Runs that many steps, each on the output of the one before, and gives the last output. */
  chain(length: number): Promise<unknown>;
  /** Runs that many steps at once, and gives how many of their outputs are right. */
  wide(width: number): Promise<unknown>;
  /** The processes that sync its store. */
  pids(): Promise<number[]>;
  stop(): Promise<void>;
}

/** `folder` is empty, and is removed afterwards. */
export type Start = (folder: string) => Promise<Contender>;

export const countRight = (outputs: number[]): number =>
  outputs.filter((output, at) => output === at + 1).length;
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);
