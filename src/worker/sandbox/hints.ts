import type { Task } from '../../protocol/executor.ts';

const READ_ONLY = /read-only file system|\bEROFS\b/i;
/** macOS refuses files and connections alike with this. */
const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i;
/** What git says of a name that is no remote's, since the `git` grant keeps it from trying a folder. */
const NO_REMOTE = /transport 'file' not allowed/;
const NO_NETWORK =
  /network is unreachable|could not resolve|failure in name resolution|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|connection refused|failed to connect|fetch failed/i;

/**
 * Only the proxy says what it refused, so this goes by what the failed step printed. It is advice to add
 * to an error message, and decides nothing.
 */
export function sandboxHint({ place, permissions }: Task, printed: string, filesOnly = false): string {
  if (!place.confined) return '';
  let hint = '';
  const notPermitted = process.platform === 'darwin' && NOT_PERMITTED.test(printed);
  if (notPermitted || READ_ONLY.test(printed)) {
    hint +=
      permissions.access === 'write'
        ? ' The sandbox refused a write: `write: [PATH]` allows a path outside the workspace, and protected paths stay read-only.'
        : ' The sandbox refused a write: `access: write` allows the workspace, and `write: [PATH]` any other path.';
  }
  if (!filesOnly && permissions.network !== true && (notPermitted || NO_NETWORK.test(printed))) {
    hint +=
      permissions.network === false
        ? ' The sandbox has no network: `network: [HOST]` opens a host, or `localhost:PORT`, and `network: true` all.'
        : ' The sandbox reaches the hosts in `network` only through `$HTTPS_PROXY`, and a local service only ' +
          'as `localhost:PORT`: `network: true` allows any connection.';
  }
  if (permissions.secrets.includes('git') && NO_REMOTE.test(printed))
    hint += ' Your repository seems to have no such remote: add it with `git remote add`, and retry.';
  return hint;
}
