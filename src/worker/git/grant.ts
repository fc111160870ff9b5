// What `secrets: [git]` lends to a confined step.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Task } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import { isWithin } from '../process/programs.ts';
import { realPath } from '../sandbox/mounts.ts';
import { withDecoded } from './lent-logins.ts';
import { accessSettings, isAddress, localPath, remoteSettings, withoutLogin } from './remotes.ts';
import { repositoryOf, settingOf, type Repository } from './repository.ts';

type Pair = [key: string, value: string];

const MIN_BARE_TOKEN_CHARACTERS = 20;

/** The step has the user's logins, so its git must run nothing that an earlier step left in the workspace. */
const GUARDS: Pair[] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['core.useReplaceRefs', 'false'],
  ['safe.bareRepository', 'explicit'],
  ['diff.ignoreSubmodules', 'all'],
  ['submodule.recurse', 'false'],
  ['fetch.recurseSubmodules', 'false'],
  ['push.recurseSubmodules', 'no'],
  ['push.followTags', 'false'],
];

export interface GitGrant {
  env: Record<string, string>;
  /** The git folders of the remotes on this machine. Of a checkout, the files are not included. */
  localRemotes: string[];
  secrets: string[];
  sshCommand: string | undefined;
}

export async function gitGrant(host: Host, { place, permissions }: Task): Promise<GitGrant> {
  const repository = await repositoryOf(place);
  const praxisHome = realPath(host.home.root) ?? host.home.root;
  const localRemotes = (repository ? localRemotesOf(repository) : []).filter(
    (path) => !isWithin(path, praxisHome),
  );
  const pairs = [...GUARDS];
  // Git takes the name of a remote that does not exist for a folder in the workspace, and runs its hooks.
  if (localRemotes.length + permissions.write.length === 0) pairs.push(['protocol.file.allow', 'never']);
  const logins = repository
    ? addressesOf(repository).filter((address) => address !== withoutLogin(address))
    : [];
  if (repository && place.workspace.type === 'branch') {
    pairs.push(...(await remotesAddedSince(repository, place.workspace.path)));
    pairs.push(...accessSettings(repository).map(({ key, value }): Pair => [key, value]));
    pairs.push(...logins.map((address): Pair => [`url.${address}.insteadOf`, withoutLogin(address)]));
  }
  const secrets = [...logins.flatMap(tokenIn), ...(repository ? headerTokensOf(repository) : [])];
  const sshCommand = repository && settingOf(repository, 'core.sshcommand');
  return { env: asVariables(pairs), localRemotes, secrets, sshCommand };
}

/** A push that failed for want of a remote can then be retried, once the user has added it. */
async function remotesAddedSince(repository: Repository, clone: string): Promise<Pair[]> {
  const settings = join(clone, '.git', 'config');
  const listed = await repository.git.ask(['config', '--file', settings, '--list', '--name-only']);
  // An address that is given twice would be pushed to twice.
  if (listed === undefined) return [];
  const known = listed.split('\n');
  return remoteSettings(repository)
    .filter(({ key }) => !known.includes(key))
    .map(({ key, value }) => [key, withoutLogin(value)]);
}

/** Forges also take a token alone, where the user's name would be. */
function tokenIn(address: string): string[] {
  const { username = '', password = '' } = URL.parse(address) ?? {};
  if (password !== '') return withDecoded(password);
  return username.length >= MIN_BARE_TOKEN_CHARACTERS ? [username] : [];
}

function headerTokensOf({ settings }: Repository): string[] {
  return settings
    .filter(({ key }) => /^http\..*extraheader$/.test(key))
    .flatMap(({ value }) => /^authorization:\s*\S+\s+(\S+)/i.exec(value)?.[1] ?? []);
}

function addressesOf(repository: Repository): string[] {
  return remoteSettings(repository)
    .filter(isAddress)
    .map(({ value }) => value);
}

function localRemotesOf(repository: Repository): string[] {
  return addressesOf(repository)
    .flatMap((address) => localPath(repository, address) ?? [])
    .flatMap(
      (path) =>
        [join(path, '.git'), path, `${path}.git`].find((each) => existsSync(join(each, 'objects'))) ?? [],
    )
    .flatMap((path) => realPath(path) ?? []);
}

function asVariables(pairs: Pair[]): Record<string, string> {
  const env: Record<string, string> = { GIT_CONFIG_COUNT: String(pairs.length), GIT_TERMINAL_PROMPT: '0' };
  for (const [index, [key, value]] of pairs.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return env;
}
