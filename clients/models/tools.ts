import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CLIENTS = fileURLToPath(new URL('..', import.meta.url));
export const NOTICE = 'Generated from openapi.json by scripts/client-models.ts. Do not edit.';

/** Runs a program in a folder under clients/, and gives what it printed. */
export function pipe(folder: string, [program, ...args]: string[], input = ''): string {
  const stdio = ['pipe', 'pipe', 'inherit'] as const;
  return execFileSync(program!, args, { cwd: CLIENTS + folder, input, encoding: 'utf8', stdio: [...stdio] });
}
