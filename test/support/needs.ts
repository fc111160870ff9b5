import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'vitest';

/** The project's own install of the agent programs. Tests use no other. */
export const agentsBin = join(import.meta.dirname, '..', '..', '.agents', 'node_modules', '.bin');

const PROBE = '--unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc --dev /dev true';
const MOUNT_PROBE = '--user --map-root-user --mount mount -t tmpfs probe';

function agentProgram(name: string, pinned: string): { isMet: () => boolean; reason: string } {
  return {
    isMet: () => existsSync(join(agentsBin, name)),
    reason: `${name} is not installed: npm install --prefix .agents ${pinned}`,
  };
}

const requirements = {
  proc: {
    isMet: (): boolean => existsSync('/proc/self/stat'),
    reason: 'there is no /proc in which to find processes',
  },
  tmpfs: {
    isMet: (): boolean =>
      spawnSync('unshare', [...MOUNT_PROBE.split(' '), tmpdir()]).status === 0 &&
      spawnSync('nsenter', ['--version']).status === 0,
    reason: 'unshare and nsenter are not installed, or a user namespace cannot mount a tmpfs here',
  },
  bubblewrap: {
    isMet: (): boolean => spawnSync('bwrap', PROBE.split(' ')).status === 0,
    reason: 'bubblewrap is not installed, or cannot make a sandbox here',
  },
  chromium: {
    isMet: (): boolean => spawnSync('chromium', ['--version']).status === 0,
    reason: 'chromium is not installed',
  },
  gh: {
    isMet: (): boolean => spawnSync('gh', ['--version']).status === 0,
    reason: 'gh is not installed',
  },
  python: {
    isMet: (): boolean => spawnSync('python3', ['-c', 'import venv, ensurepip']).status === 0,
    reason: 'python3 is not installed, or has no venv',
  },
  cargo: {
    isMet: (): boolean => spawnSync('cargo', ['--version']).status === 0,
    reason: 'cargo is not installed',
  },
  postgres: {
    isMet: (): boolean => {
      const { stdout } = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' });
      return Boolean(stdout) && existsSync(join(stdout.trim(), 'initdb'));
    },
    reason: "PostgreSQL's server is not installed, or its pg_config is not on the PATH",
  },
  prometheus: {
    isMet: (): boolean =>
      ['prometheus', 'promtool'].every((name) => spawnSync(name, ['--version']).status === 0),
    reason: 'prometheus and promtool are not installed',
  },
  systemd: {
    isMet: (): boolean => spawnSync('systemd-analyze', ['--version']).status === 0,
    reason: 'systemd-analyze is not installed',
  },
  ssh: {
    isMet: (): boolean => spawnSync('ssh', ['-V']).status === 0,
    reason: 'ssh is not installed',
  },
  claude: agentProgram('claude', '@anthropic-ai/claude-code@2.1.358'),
  codex: agentProgram('codex', '@openai/codex@0.177.4'),
  gemini: agentProgram('gemini', '@google/gemini-cli@0.72.0'),
  opencode: agentProgram('opencode', 'opencode-ai@1.19.5'),
};

/** Skips the test, saying why, when the thing is absent. With `PRAXIS_TEST_ALL=1` the test fails instead. */
export function needs(context: Pick<TestContext, 'skip' | 'task'>, thing: keyof typeof requirements): void {
  const { isMet, reason } = requirements[thing];
  if (isMet()) return;
  if (process.env.PRAXIS_TEST_ALL === '1') throw new Error(`PRAXIS_TEST_ALL is set, but ${reason}`);
  process.stderr.write(`Skipped "${context.task.name}": ${reason}\n`);
  context.skip(reason);
}
