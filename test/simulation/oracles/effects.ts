// Counts what happens in the outside world: no external step takes effect twice without a human's recorded word.

import type { Command, CommandOf } from '../../../src/protocol/commands.ts';
import { isExternal } from '../workflows/blueprint.ts';
import { isWithin, withoutIndices, type Level } from '../workflows/paths.ts';
import type { Entry, Oracle } from './oracle.ts';
import type { AttemptRecord, RootRecord } from './record.ts';

/** A human's decision that sends work back. */
interface Leave {
  position: number;
  /** The paths that it sends back. */
  covers: string[];
  /** The finished steps whose repetition was agreed to, without indices. */
  repeats: string[];
}

interface Effect {
  attempt: AttemptRecord;
  /** Its step was recorded as done. */
  finished: boolean;
}

const REPEATING = ['retry', 'reject', 'rerun', 'approve', 'change'] as const;

export function mayRepeat(command: Command): command is CommandOf<(typeof REPEATING)[number]> {
  return REPEATING.some((type) => type === command.type);
}

/** A change sends back only the steps that it replaces. */
function leaveToChange({ root }: Entry, name: string, command: Command): Leave {
  const proposal = root.proposals.get(name);
  const covers = [...root.steps.keys()].filter((path) => proposal && root.isReplacedBy(proposal, path));
  const repeats = (mayRepeat(command) && command.repeat) || [];
  return { position: root.position, covers, repeats: repeats.map(withoutIndices) };
}

function leaveIn(entry: Entry): Leave | undefined {
  const { root, event, word } = entry;
  const command = word?.request.command;
  if (command && event.type === 'change.approved') return leaveToChange(entry, event.name, command);
  if (command?.type !== 'retry' && command?.type !== 'reject' && command?.type !== 'rerun') return undefined;
  if (event.type !== 'human.decided' || word!.challenge.material.repeatsIfApproved) return undefined;
  const { prefix } = root.orders.get(command.workOrderId)!;
  const repeats = (command.repeat ?? []).map((name) => withoutIndices(prefix + name));
  return {
    position: root.position,
    covers: [command.type === 'retry' ? prefix + command.step : prefix],
    repeats,
  };
}

function allows({ position, covers, repeats }: Leave, { attempt, finished }: Effect): boolean {
  const { step } = attempt.started;
  if (position < attempt.position) return false;
  if (finished) return repeats.some((name) => isWithin(withoutIndices(step), name));
  return covers.some((outer) => isWithin(step, outer));
}

/** A step under a new name still does the same thing to the world. */
function keyOf(root: RootRecord, levels: Level[]): string {
  const parts = levels.map((level) =>
    level.kind === 'step' ? (level.step.formerly ?? level.step.id) : /\[\d+\]$/.exec(level.path)?.[0],
  );
  return `${root.id} ${parts.join('/')}`;
}

export const effects: Oracle = (bench) => {
  const latest = new Map<string, Effect>();
  const leaves = new Map<RootRecord, Leave[]>();

  return {
    journaled(entry) {
      const { root, event } = entry;
      const leave = leaveIn(entry);
      if (leave) leaves.set(root, [...(leaves.get(root) ?? []), leave]);
      if (event.type !== 'step.ended' || event.status !== 'succeeded') return;
      const effect = latest.get(keyOf(root, root.levels(event.step)));
      if (
        effect &&
        effect.attempt.started.operationId === root.step(event.step).lastAttempt?.started.operationId
      )
        effect.finished = true;
    },

    acted({ attemptId, step, place }) {
      const attempt = bench.record.attempt(attemptId)!;
      if (!isExternal(attempt.spec, place.confined)) return;
      const key = keyOf(attempt.root, attempt.levels);
      const earlier = latest.get(key);
      latest.set(key, { attempt, finished: false });
      if (!earlier || (earlier.attempt.reconciled?.applied === false && !earlier.finished)) return;
      if (leaves.get(attempt.root)?.some((leave) => allows(leave, earlier))) return;
      const first = earlier.attempt.started.attemptId;
      const lacking = earlier.finished
        ? 'had finished, and no human agreed to repeat it'
        : 'no human had a say';
      bench.object(`${step} took effect in ${first} and again in ${attemptId}, though ${lacking}`);
    },
  };
};
