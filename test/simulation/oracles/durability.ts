// One commit, then act: nothing leaves the engine before it is durable, and what is durable is not lost.

import type { Oracle } from './oracle.ts';

export const durability: Oracle = (bench) => {
  const dispatched = new Set<string>();
  /** The totals that each attempt may reach, as committed. */
  const grants = new Map<string, { cost?: string; tokens?: string }>();
  const lastRows = new Map<number, number>();
  const committedNotices = new Set<string>();
  const deliveredNotices = new Set<string>();
  let gatesAndHolds = 0;

  return {
    journaled({ event }) {
      if (event.type === 'attempt.started') grants.set(event.attemptId, event.reserve ?? {});
      if (event.type === 'attempt.metered' && event.granted) grants.set(event.attemptId, event.granted);
      if (event.type === 'gate.opened' || event.type === 'hold.raised') gatesAndHolds++;
    },

    committed({ journal, notices }) {
      for (const { root, seq } of journal) {
        if (seq !== (lastRows.get(root) ?? 0) + 1) bench.object(`row ${seq} of root ${root} is out of order`);
        lastRows.set(root, seq);
      }
      for (const { id } of notices) committedNotices.add(id);
    },

    dispatched({ attemptId }, epoch) {
      const attempt = bench.record.attempt(attemptId);
      if (!attempt) return bench.object(`${attemptId} was dispatched before its commit`);
      if (dispatched.has(attemptId)) bench.object(`${attemptId} was dispatched twice`);
      if (attempt.epoch !== epoch)
        bench.object(`coordinator ${epoch} dispatched ${attemptId} in the segment of ${attempt.epoch}`);
      dispatched.add(attemptId);
    },

    calledModel({ attemptId }, spent) {
      const { cost = 0, tokens = Infinity } = grants.get(attemptId)!;
      if (spent.cost >= Number(cost) || spent.tokens >= Number(tokens))
        bench.object(`${attemptId} began a model call with all of its committed allowance spent`);
    },

    notified(body) {
      const { id } = JSON.parse(body) as { id: string };
      if (!committedNotices.has(id)) bench.object(`notice ${id} was sent before its commit`);
      deliveredNotices.add(id);
    },

    finished() {
      if (bench.climate.notifies && committedNotices.size < gatesAndHolds)
        bench.object('a gate or hold has no notice');
      for (const id of committedNotices.difference(deliveredNotices))
        bench.object(`notice ${id} was never sent`);
    },
  };
};
