// The sandbox of one step's process, or of a function worker.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, resolve } from 'node:path';
import type { Permissions, Task } from '../../protocol/executor.ts';
import type { Launch } from '../../protocol/worker-messages.ts';
import type { Host } from '../attempt.ts';
import { PACKAGE_ROOT } from '../../protocol/installation.ts';
import { gitGrant, type GitGrant } from '../git/grant.ts';
import { isWithin } from '../process/programs.ts';
import { cacheFolder, inputsFolder, sharedFolder } from '../../protocol/run-folder.ts';
import { ancestorsOf, baseMounts, revealPrograms, revealRepository } from './base.ts';
import { realPath, type Mounts } from './mounts.ts';
import type { Gateway } from './network/gateway.ts';
import { HostList } from './network/host-list.ts';
import { Protection } from './protection.ts';
import { requireSandbox } from './sandbox.ts';
import { redirectHome } from './user-home.ts';

export interface SandboxExtras {
  /** Stands in for the workspace. */
  checkout?: string;
  /** Stands in for the run's caches. */
  cache?: string;
  /** Gives the whole network. */
  network?: boolean;
  /** Reached besides the step's own hosts. */
  hosts?: string[];
  onRefusal?(message: string): void;
  access?: Permissions['access'];
  mount?(mounts: Mounts): void;
}

export interface Confined {
  launch: Launch;
  /** What the sandbox was lent that must be masked. */
  secrets: string[];
  /** To be called when the sandbox has ended. */
  release: () => void;
}

export async function confineStep(
  host: Host,
  task: Task,
  launch: Launch,
  scratch: string,
  extras: SandboxExtras = {},
): Promise<Confined> {
  const { place, permissions } = task;
  const access = extras.access ?? permissions.access;
  const sandbox = await requireSandbox(place);
  const grant = permissions.secrets.includes('git') ? await gitGrant(host, task) : undefined;
  const network = await networkOf(task, extras);
  const gateway = typeof network === 'boolean' ? undefined : network;
  const workspace = realPath(extras.checkout ?? place.workspace.path) ?? place.workspace.path;
  const cache = extras.cache ?? cacheFolder(place.folder);

  const mounts = baseMounts(host, place, permissions.secrets, sandbox.hasNamespaces ? cache : undefined);
  if (access === 'none') mounts.blank(workspace);
  else mounts[access](workspace);
  mountOwnFolders(mounts, place.folder, scratch);
  mountDeclaredPaths(mounts, host, task, workspace);
  if (grant) mountGrant(mounts, task, grant);
  revealSurroundings(mounts, task, grant !== undefined);
  extras.mount?.(mounts);

  let inner: Launch = { ...launch, cwd: workspace, env: { ...launch.env, ...grant?.env } };
  if (!sandbox.hasNamespaces) {
    const temporary = join(scratch, 'tmp');
    mkdirSync(temporary, { recursive: true });
    const caches = redirectHome(mounts, host.home, place.env.HOME ?? '/', cache);
    inner.env = { ...caches, TMPDIR: temporary, ...inner.env };
    if (access === 'none') inner.cwd = temporary;
  }

  const protection = new Protection(mounts);
  const release = (): void => {
    protection.release();
    gateway?.close();
  };
  try {
    if (gateway) {
      if (sandbox.hasNamespaces) await gateway.listenOnSockets(join(place.folder, 'gateways'), mounts);
      else await gateway.listenOnLoopback();
      inner = gateway.route(inner, grant?.sshCommand);
    }
    if (access !== 'none') protection.workspace(workspace, place.protect);
    const wrap = sandbox.wrapper(mounts, gateway?.ports ?? network === true);
    return { launch: wrap(inner), secrets: grant?.secrets ?? [], release };
  } catch (error) {
    release();
    throw error;
  }
}

/** The whole network, none, or a gateway to the listed hosts. */
async function networkOf(
  { permissions, credentials }: Task,
  extras: SandboxExtras,
): Promise<boolean | Gateway> {
  if (extras.network === true || permissions.network === true) return true;
  const patterns = [...(permissions.network || []), ...(extras.hosts ?? [])];
  if (patterns.length === 0) return false;
  const { Gateway } = await import('./network/gateway.ts');
  return new Gateway({
    hosts: new HostList(patterns),
    variables: credentials,
    onRefusal: (message) => extras.onRefusal?.(message),
  });
}

function mountOwnFolders(mounts: Mounts, folder: string, scratch: string): void {
  for (const path of [scratch, sharedFolder(folder), inputsFolder(folder)])
    mkdirSync(path, { recursive: true });
  mounts.write(scratch);
  mounts.write(sharedFolder(folder));
  mounts.read(inputsFolder(folder));
}

function mountDeclaredPaths(mounts: Mounts, host: Host, task: Task, workspace: string): void {
  for (const key of ['read', 'write'] as const) {
    for (const declared of task.permissions[key]) {
      const path = resolveDeclared(declared, task, workspace);
      if (mounts.isWritable(path)) continue;
      const real = ancestorsOf(path).flatMap((each) => realPath(each) ?? [])[0] ?? path;
      if (isWithin(path, workspace) && !isWithin(real, workspace)) {
        throw new Error(
          `\`${key}: ${declared}\` is a link that leads out of the workspace. Name its target.`,
        );
      }
      const closed = [host.home.root, ...host.hidden].map((folder) => realPath(folder) ?? folder);
      if (!isWithin(real, workspace) && closed.some((folder) => isWithin(real, folder))) {
        throw new Error(`\`${key}: ${declared}\` lies in the Praxis home, which no confined step may see.`);
      }
      if (key === 'write' && !existsSync(path)) createMissing(path);
      mounts[key](path);
    }
  }
}

/** A private clone lies in the Praxis home, so a path that leaves it is taken from the user's checkout. */
function resolveDeclared(declared: string, { place }: Task, workspace: string): string {
  if (declared === '~' || declared.startsWith('~/'))
    return resolve(place.env.HOME ?? '/', `.${declared.slice(1)}`);
  const path = resolve(workspace, declared);
  if (isAbsolute(declared) || isWithin(path, workspace) || place.workspace.type === 'directory') return path;
  return resolve(place.workspace.repository, declared);
}

function createMissing(path: string): void {
  const isFile = extname(path) !== '';
  mkdirSync(isFile ? dirname(path) : path, { recursive: true });
  if (isFile) writeFileSync(path, '', { flag: 'wx' });
}

function mountGrant(mounts: Mounts, { credentials }: Task, grant: GitGrant): void {
  for (const gitFolder of grant.localRemotes) {
    if (mounts.isWritable(gitFolder)) continue;
    mounts.write(gitFolder);
    for (const name of ['hooks', 'config']) mounts.protect(join(gitFolder, name));
  }
  for (const path of [credentials.SSH_AUTH_SOCK, credentials.GIT_ASKPASS]) {
    if (path !== undefined && isAbsolute(path)) mounts.read(path);
  }
  // In a user namespace root's files seem to be nobody's, and SSH refuses to include such files.
  if (process.getuid?.() !== 0) mounts.hide('/etc/ssh/ssh_config.d');
}

function revealSurroundings(mounts: Mounts, { place, credentials }: Task, hasGrant: boolean): void {
  const { workspace, moduleFolder } = place;
  const gitFolder = revealRepository(
    mounts,
    workspace.type === 'branch' ? workspace.repository : workspace.path,
  );
  // The addresses of the user's remotes can hold tokens.
  if (gitFolder !== undefined && workspace.type === 'branch' && !hasGrant)
    mounts.hide(join(gitFolder, 'config'));
  revealPrograms(mounts, place.env);
  const packages = ancestorsOf(moduleFolder).map((folder) => join(folder, 'node_modules'));
  const needed = [moduleFolder, ...packages, PACKAGE_ROOT, process.execPath, '/etc/resolv.conf'];
  for (const path of [...needed, credentials.NODE_EXTRA_CA_CERTS]) if (path) mounts.reveal(path);
}
