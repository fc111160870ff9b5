import type { Task } from '../../protocol/executor.ts';
import { hasNetwork } from '../../protocol/worker-credentials.ts';

const READ_ONLY = /read-only file system|\bEROFS\b/i;
const NO_NETWORK =
  /network is unreachable|could not resolve|failure in name resolution|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|connection refused|failed to connect|fetch failed/i;

/**
 * The sandbox does not say what it refused, so this goes by what the failed step printed. It is advice to add
 * to an error message, and decides nothing.
 */
export function sandboxHint({ place, permissions }: Task, printed: string, network = false): string {
  if (!place.confined) return '';
  let hint = '';
  if (READ_ONLY.test(printed)) {
    hint +=
      permissions.access === 'write'
        ? ' The sandbox refused a write: `write: [PATH]` allows a path outside the workspace, and protected paths stay read-only.'
        : ' The sandbox refused a write: `access: write` allows the workspace, and `write: [PATH]` any other path.';
  }
  if (!network && !hasNetwork(permissions) && NO_NETWORK.test(printed)) {
    hint += ' The sandbox has no network: `network: true` gives this step one.';
  }
  return hint;
}
