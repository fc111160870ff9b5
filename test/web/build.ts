import { execFileSync } from 'node:child_process';

/** In a process of its own, since vitest's `NODE_ENV` would give React's development build. */
export function setup() {
  execFileSync('npx', ['vite', 'build', 'web', '--logLevel', 'warn'], {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: 'inherit',
  });
}
