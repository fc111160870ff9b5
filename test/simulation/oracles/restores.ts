// After a restore nothing starts until a human has spoken, and a step that they call done does not run.

import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

export const restores: Oracle = (bench) => {
  const doubted = new Set<RootRecord>();

  return {
    restored() {
      for (const root of bench.record.roots.values()) doubted.add(root);
    },

    journaled({ root, event }) {
      if (event.type === 'restore.reconciled') doubted.delete(root);
      // A check only gathers evidence, and a cancellation waits for that.
      if (event.type !== 'attempt.started' || event.check) return;
      if (doubted.has(root))
        bench.object(`${event.attemptId} started, though nobody has reconciled the restore`);
      if (root.doneAhead.has(event.step)) bench.object(`${event.step} runs, though a human said that it had`);
    },
  };
};
