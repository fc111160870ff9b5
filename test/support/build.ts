import { execFileSync } from 'node:child_process';

/** In a process of its own, since vitest's `NODE_ENV` would give development builds. */
export function build(...args: string[]): void {
  execFileSync('npx', ['vite', 'build', ...args, '--logLevel', 'warn'], {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: 'inherit',
  });
}

export const setup = (): void => build('--no-emptyOutDir');
