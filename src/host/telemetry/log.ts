// The coordinator's log: one JSON object a line, on stderr.

import { appendFileSync } from 'node:fs';
import { inspect } from 'node:util';

let print = (line: string): void => console.error(line);

/** For a service manager that keeps no output. */
export function logTo(file: string): void {
  print = (line) => {
    try {
      appendFileSync(file, `${line}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not end the coordinator.
    }
  };
}

function write(level: 'info' | 'error', message: string, fields: object): void {
  print(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));
}

export function log(message: string, error?: unknown): void {
  write('error', message, { error: error === undefined ? undefined : inspect(error) });
}

export function inform(message: string, fields: object = {}): void {
  write('info', message, fields);
}
