// The tokens that the `git` and `gh` grants let a step read, so that they can be masked like any secret.

import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Task } from '../../protocol/executor.ts';
import type { Loan } from '../../protocol/worker-credentials.ts';
import { findProgram } from '../process/programs.ts';

const KEYRING_TIMEOUT_MS = 30_000;
const GH_HOSTS = '.config/gh/hosts.yml';
const GH_TOKEN = /^\s*oauth_token:\s*["']?([^\s"']+)/gm;
const URL_PASSWORD = /:\/\/[^:/\s]*:([^@\s]+)@/g;
const GIT_STORES: [file: string, token: RegExp][] = [
  ['.git-credentials', URL_PASSWORD],
  ['.config/git/credentials', URL_PASSWORD],
  ['.netrc', /\bpassword\s+"?([^\s"]+)/g],
];

export async function lentLogins(task: Task): Promise<Loan> {
  const { place, permissions } = task;
  const { HOME } = place.env;
  if (HOME === undefined) return { env: {}, secrets: [] };
  const read = (file: string): Promise<string> => readFile(join(HOME, file), 'utf8').catch(() => '');
  const ghHosts = await read(GH_HOSTS);
  const secrets = matches(ghHosts, GH_TOKEN);
  const usesKeyring = secrets.length === 0 && /^\s+user:/m.test(ghHosts);
  const env = usesKeyring && permissions.secrets.includes('gh') ? await tokenFromKeyring(task) : {};
  if (permissions.secrets.includes('git')) {
    for (const [file, token] of GIT_STORES) secrets.push(...matches(await read(file), token));
  }
  return { env, secrets: [...secrets.flatMap(withDecoded), ...Object.values(env)] };
}

function matches(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, token]) => token ?? []);
}

/** Git stores a password as part of an address, and hands it on decoded. */
export function withDecoded(password: string): string[] {
  try {
    return [password, decodeURIComponent(password)];
  } catch {
    return [password];
  }
}

/** A sandbox cannot reach the desktop's keyring, where gh keeps its token by default. So gh is asked outside. */
async function tokenFromKeyring({ place, credentials }: Task): Promise<Record<string, string>> {
  const host = credentials.GH_HOST ?? 'github.com';
  const name = /^github\.com$|\.ghe\.com$/.test(host) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN';
  const gh = findProgram('gh', place.env, [place.workspace.path]);
  if (gh === undefined || credentials[name] || (name === 'GH_TOKEN' && credentials.GITHUB_TOKEN)) return {};
  const options = { env: place.env, cwd: '/', timeout: KEYRING_TIMEOUT_MS, windowsHide: true };
  return promisify(execFile)(gh, ['auth', 'token', '--hostname', host], options).then(
    ({ stdout }) => (stdout.trim() === '' ? {} : { [name]: stdout.trim() }),
    // The step's own gh then says that nobody is logged in.
    () => ({}),
  );
}
