// The home's small files, such as its tokens and its address.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { renameOver } from '../protocol/platform.ts';

export function writePrivately(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600 });
  renameOver(`${file}.new`, file);
}

/** Empty if there is no such file. */
export function kept(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
