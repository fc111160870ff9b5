import type { Inspection, Place } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import type { Git } from './git.ts';
import { withSnapshot } from './snapshot.ts';

const MAX_DIFF_BYTES = 4 * 1024 * 1024;

export function inspect(host: Host, place: Place): Promise<Inspection | undefined> {
  const { workspace } = place;
  return withSnapshot(host, place, async ({ git, head, headTree, tree }) => {
    const isClone = workspace.type === 'branch';
    const whole = await diff(git, (isClone && workspace.base) || headTree, tree);
    const uncommitted = isClone && tree !== headTree ? await diff(git, headTree, tree) : undefined;
    return {
      tree,
      commit: head ?? '',
      diff: whole.text,
      uncommitted: uncommitted?.text,
      truncated: whole.truncated || uncommitted?.truncated === true,
    };
  });
}

async function diff(git: Git, from: string, to: string): Promise<{ text: string; truncated: boolean }> {
  const flags = ['-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv'];
  const bytes = await git.bytes(['diff-tree', ...flags, from, to], { maxBytes: MAX_DIFF_BYTES });
  const truncated = bytes.length > MAX_DIFF_BYTES;
  const end = truncated ? bytes.lastIndexOf('\n', MAX_DIFF_BYTES - 1) + 1 : bytes.length;
  return { text: bytes.toString('utf8', 0, end), truncated };
}
