// The settings through which a private clone reaches the user's remotes.

import { resolve } from 'node:path';
import { expandHome, type Repository, type Setting } from './repository.ts';

const REMOTE_KEY = /^remote\..+\.(url|pushurl|fetch)$/;
const ACCESS_KEY = /^(credential|http|url)\.|^core\.sshcommand$/;

export function isAddress({ key }: Setting): boolean {
  return REMOTE_KEY.test(key) && key.endsWith('url');
}

/** The folder that a remote's address names, unless it is reached over a network. */
export function localPath(repository: Repository, address: string): string | undefined {
  if (address.startsWith('file://')) return decodeURIComponent(address.slice('file://'.length));
  // Git reads a colon before any slash as `scheme://` or `host:path`.
  return /^[^/]*:/.test(address) ? undefined : resolve(repository.root, expandHome(address, repository.env));
}

/** The repository's remotes, with local paths made absolute. */
export function remoteSettings(repository: Repository): Setting[] {
  return repository.settings
    .filter(({ scope, key }) => scope === 'local' && REMOTE_KEY.test(key))
    .map((setting) => {
      const isPath = isAddress(setting) && !setting.value.startsWith('file://');
      return { ...setting, value: (isPath && localPath(repository, setting.value)) || setting.value };
    });
}

/** The repository's own helpers, headers and rewritten addresses, any of which can hold a token. */
export function accessSettings(repository: Repository): Setting[] {
  return repository.settings.filter(({ scope, key }) => scope === 'local' && ACCESS_KEY.test(key));
}

export function withoutLogin(address: string): string {
  return address.replace(/^(https?:\/\/)[^/]*@/, '$1');
}
