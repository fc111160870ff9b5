// The outside world: one file, to which steps append what they did and the owner what is about to be allowed.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';

export interface Line {
  job: string;
  /** Names one intended effect within the job, whatever ids the engine gives it. */
  key: string;
  /** A step's operation id, or the limit that the owner asks for. */
  value: string;
}

/** The keys of the owner's lines. */
export const APPROVED = 'approved';
export const LIMIT = 'limit';

export class Ledger {
  readonly file: string;

  constructor(file: string) {
    this.file = file;
    writeFileSync(file, '');
  }

  append({ job, key, value }: Line): void {
    appendFileSync(this.file, `${job} ${key} ${value}\n`);
  }

  read(): Line[] {
    const lines = readFileSync(this.file, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => {
      const [job = '', key = '', value = ''] = line.split(' ');
      return { job, key, value };
    });
  }
}
