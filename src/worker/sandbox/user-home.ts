// The user's home as a sandbox sees it: readable, without its credentials, and with caches of its own.

import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HomeLayout } from '../../protocol/home.ts';
import { isWithin } from '../process/programs.ts';
import { realPath, type Mounts } from './mounts.ts';

/** Each entry costs a mount. A home with more than this stays as it is, read-only. */
const MAX_MIRRORED_ENTRIES = 400;

const CACHES = [
  '.cache',
  '.npm',
  '.cargo/registry',
  '.cargo/git',
  '.gradle',
  '.m2/repository',
  '.bun/install/cache',
  '.yarn/berry',
  '.local/share/pnpm/store',
  'go/pkg',
];

/** Where nothing can be mounted, these move the caches instead. */
const CACHE_VARIABLES = [
  'XDG_CACHE_HOME',
  'npm_config_cache',
  'npm_config_devdir',
  'pnpm_config_store_dir',
  'YARN_GLOBAL_FOLDER',
  'BUN_INSTALL_CACHE_DIR',
  'PIP_CACHE_DIR',
  'CARGO_HOME',
  'GOCACHE',
  'GOMODCACHE',
  'GRADLE_USER_HOME',
];

const LENT_STORES: Record<string, string[] | undefined> = {
  // `gh` is also a credential helper for git.
  git: [
    '.ssh',
    '.git-credentials',
    '.git-credential-cache',
    '.config/git/credentials',
    '.netrc',
    '.config/gh',
  ],
  gh: ['.config/gh'],
};

const MAC_APPLICATIONS = ['praxis', 'Google/Chrome', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Arc'].map(
  (name) => `Library/Application Support/${name}`,
);

const CREDENTIAL_STORES = Object.values({
  ...LENT_STORES,
  clouds: ['.aws', '.azure', '.config/gcloud', '.oci', '.kube', '.terraform.d', '.config/rclone'],
  containers: ['.docker', '.config/containers', '.colima', '.lima', '.rd'],
  keyrings: ['.gnupg', '.local/share/keyrings', '.pki', '.Xauthority'],
  vaults: ['.password-store', '.vault-token', '.1password', '.config/op'],
  agents: ['.claude', '.claude.json', '.codex', '.gemini', '.local/share/opencode', '.local/share/praxis'],
  forges: ['.config/hub', '.config/glab-cli', '.config/github-copilot', '.huggingface'],
  registries: ['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials'],
  builds: ['.m2/settings.xml'],
  databases: ['.pgpass', '.my.cnf'],
  // A browser also keeps the console's sign-in.
  browsers: [
    '.mozilla',
    '.config/mozilla',
    '.config/google-chrome',
    '.config/chromium',
    '.config/BraveSoftware',
  ],
  moreBrowsers: ['.config/microsoft-edge', '.config/vivaldi', '.config/opera', '.librewolf', '.zen'],
  packagedBrowsers: ['snap/firefox', 'snap/chromium', 'snap/brave', '.var/app'],
  macOS: ['Library/Cookies', 'Library/Safari', ...MAC_APPLICATIONS],
  shells: ['.bash_history', '.zsh_history', '.local/share/fish'],
}).flatMap((stores) => stores ?? []);

/** These also say which registry to use, so they are shown without their credentials. */
const REGISTRY_SETTINGS = ['.npmrc', '.yarnrc.yml'];
const CREDENTIAL_LINE = /^.*(_auth|_password|npmAuth).*$/gim;
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s@]+@/g;

/** A file with this content that no sandbox can write. */
export function constantFile(home: HomeLayout, content: string): string {
  const path = join(home.root, 'sandbox', hash('sha256', content).slice(0, 32));
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o400 });
  }
  return path;
}

/**
 * Rebuilds the home in memory from read-only mounts of its entries, so that tools can make their dotfiles,
 * which end with the step. Caches are folders under `cache`.
 */
export function mirrorHome(mounts: Mounts, userHome: string, cache: string): void {
  const caches = new Map(CACHES.map((name) => [join(userHome, name), join(cache, encodeURIComponent(name))]));

  function mirror(folder: string): void {
    const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    const wanted = [...caches].filter(([path]) => isWithin(path, folder));
    if (entries.length > MAX_MIRRORED_ENTRIES) {
      mounts.scenery(folder, { kind: 'read', source: folder });
      for (const [path] of wanted) if (realPath(path) !== path) caches.delete(path);
      return;
    }
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const inside = wanted.map(([cachePath]) => cachePath).filter((cachePath) => isWithin(cachePath, path));
      // Lock files beside a cache belong to it.
      if (caches.has(path) || entry.name.startsWith('.package-cache') || entry.name === '.global-cache')
        continue;
      if (inside.length > 0 && entry.isDirectory()) {
        mirror(path);
        continue;
      }
      for (const cachePath of inside) caches.delete(cachePath);
      if (entry.isSymbolicLink()) mounts.scenery(path, { kind: 'link', target: readlinkSync(path) });
      else if (entry.isDirectory() || entry.isFile()) mounts.scenery(path, { kind: 'read', source: path });
    }
  }

  mounts.scenery(userHome, { kind: 'blank' });
  mirror(userHome);
  for (const [path, source] of caches) {
    mkdirSync(source, { recursive: true });
    mounts.scenery(path, { kind: 'write', source });
  }
}

export function hideCredentials(mounts: Mounts, userHome: string, grants: string[]): void {
  const lent = grants.flatMap((grant) => (Object.hasOwn(LENT_STORES, grant) ? LENT_STORES[grant] : []));
  for (const store of CREDENTIAL_STORES) if (!lent.includes(store)) mounts.hide(join(userHome, store));
  for (const name of REGISTRY_SETTINGS) mounts.hide(join(userHome, name));
}

export function showRegistrySettings(mounts: Mounts, home: HomeLayout, userHome: string): void {
  for (const name of REGISTRY_SETTINGS) {
    const path = join(userHome, name);
    if (existsSync(path)) mounts.hide(path, withoutTokens(home, path));
  }
}

function withoutTokens(home: HomeLayout, path: string): string {
  const settings = readFileSync(path, 'utf8');
  return constantFile(home, settings.replace(CREDENTIAL_LINE, '').replace(URL_CREDENTIALS, ''));
}

/** For a sandbox that cannot rebuild the home: gives the variables that send tools to the run's own folders. */
export function redirectHome(
  mounts: Mounts,
  home: HomeLayout,
  userHome: string,
  cache: string,
): Record<string, string> {
  mkdirSync(cache, { recursive: true });
  mounts.write(cache);
  const env = Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(cache, name.toLowerCase())]));
  const npmrc = join(userHome, '.npmrc');
  if (existsSync(npmrc)) mounts.read((env.npm_config_userconfig = withoutTokens(home, npmrc)));
  return env;
}
