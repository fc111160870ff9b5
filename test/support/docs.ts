import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..', '..');

/** By its path from the project's root. */
export const projectFile = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** The first block of code in that language. */
export const blockIn = (page: string, language: string): string =>
  new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(page)![1]!;
