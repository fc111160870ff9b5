// What a soak did, in figures.

import type { HistoryEntry } from '../../../src/index.ts';
import type { Case } from './judge.ts';
import { KILL_KINDS, type Kill, type KillKind } from './killer.ts';

export interface Report {
  /** `inFlight` counts the kills that cut at least one running attempt short. */
  kills: Record<KillKind, { kills: number; inFlight: number }>;
  totals: ReturnType<typeof totalsOf> & Record<string, number>;
  problems: string[];
}

const isInterruption = ({ type, event }: HistoryEntry): boolean =>
  type === 'attempt.ended' && (event.result as { end: string }).end === 'interrupted';

export function killsByKind(kills: Kill[], cases: Case[]): Report['kills'] {
  const fatal = new Set<Kill | undefined>();
  for (const { history } of cases) {
    for (const ended of history.filter(isInterruption)) {
      const started = history.find(({ event }) => event.attemptId === ended.event.attemptId)!;
      // A coordinator that is starting finds the attempts of the one before, which it did not lose.
      const during = kills.filter(({ at }) => started.at <= at && at <= ended.at);
      fatal.add(during.findLast(({ kind }) => kind !== 'coordinator while it starts') ?? during.at(-1));
    }
  }
  const rows = KILL_KINDS.map((kind) => {
    const ofKind = kills.filter((kill) => kill.kind === kind);
    return [kind, { kills: ofKind.length, inFlight: ofKind.filter((kill) => fatal.has(kill)).length }];
  });
  return Object.fromEntries(rows) as Report['kills'];
}

export function totalsOf(cases: Case[]) {
  const history = cases.flatMap((evidence) => evidence.history);
  const reconciled = history.filter(({ type }) => type === 'attempt.reconciled');
  const external = cases.flatMap(({ job, lines }) =>
    lines.filter((line) =>
      job.workload.effects.some(({ key, idempotent }) => key === line.key && !idempotent),
    ),
  );
  return {
    'work orders': cases.length,
    canceled: cases.filter(({ status }) => status.disposition === 'CANCELED').length,
    confined: cases.filter(({ status }) => status.confined).length,
    attempts: history.filter(({ type }) => type === 'attempt.started').length,
    'attempts interrupted': history.filter(isInterruption).length,
    'external effects': external.length,
    'reconciled as applied': reconciled.filter(({ event }) => event.applied).length,
    'reconciled as not applied': reconciled.filter(({ event }) => !event.applied).length,
    'limits raised': history.filter(({ type }) => type === 'limit.changed').length,
  };
}
