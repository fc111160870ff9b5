// Why bubblewrap cannot make a sandbox, and what the user can do about it.

import { existsSync, readFileSync } from 'node:fs';

/** Gives the content of a file of the system's, if there is one. */
export type SystemFiles = (path: string) => string | undefined;

const APPARMOR_PROFILE =
  'AppArmor forbids it. Allow it: `sudo apt install apparmor-profiles && ' +
  'sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && ' +
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.';
const DOCKER =
  'Start the container with ' +
  '`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
const PODMAN =
  'Start the container with ' +
  '`--security-opt seccomp=unconfined --security-opt label=disable --security-opt unmask=ALL`.';

function readSystemFile(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

/** `said` is what bubblewrap printed. The kernel's switches come first, as no container option undoes them. */
export function remedyFor(said: string, read: SystemFiles = readSystemFile): string {
  const setting = (name: string): string | undefined => read(`/proc/sys/${name.replace('.', '/')}`);
  for (const kind of ['user', 'mnt', 'pid', 'ipc', 'net']) {
    const name = `user.max_${kind}_namespaces`;
    if (setting(name) === '0') return `Namespaces are switched off: \`sudo sysctl -w ${name}=15000\`.`;
  }
  if (setting('kernel.unprivileged_userns_clone') === '0') {
    return 'Allow user namespaces: `sudo sysctl -w kernel.unprivileged_userns_clone=1`.';
  }
  if (/ENOSPC|No space left/.test(said)) {
    return 'The limit on namespaces is reached. Raise it: `sudo sysctl -w user.max_user_namespaces=15000`.';
  }
  const apparmor = 'kernel.apparmor_restrict_unprivileged_userns';
  const isRestricted = setting(apparmor) === '1';
  const onHost = isRestricted ? ` Its host must allow it too: \`sudo sysctl -w ${apparmor}=0\`.` : '';
  if (read('/.dockerenv') !== undefined) return DOCKER + onHost;
  if (read('/run/.containerenv') !== undefined) return PODMAN + onHost;
  if (isRestricted) return APPARMOR_PROFILE;
  return `It needs unprivileged user namespaces, and a /proc with nothing masked. In Docker: ${DOCKER}`;
}
