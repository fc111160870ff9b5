// What may not run side by side, judged by the processes that exist, those of dead coordinators included.

import type { Task } from '../../../src/protocol/executor.ts';
import type { Oracle } from './oracle.ts';
import type { AttemptRecord } from './record.ts';

interface Running {
  task: Task;
  attempt: AttemptRecord;
  epoch: number;
}

const slotOf = ({ task: { job } }: Running): 'agent' | 'call' | 'run' =>
  job.kind === 'agent' || job.kind === 'call' ? job.kind : 'run';
const usesWorkspace = ({ attempt }: Running): boolean => attempt.spec.access !== 'none';
const isWritingAgent = (one: Running): boolean =>
  slotOf(one) === 'agent' && (one.attempt.spec.access ?? 'write') === 'write';

function clash(one: Running, other: Running): string | undefined {
  if (one.attempt.root === other.attempt.root && one.task.step === other.task.step)
    return 'an earlier attempt of its step';
  const shares = one.task.place.workspace.path === other.task.place.workspace.path;
  const isExclusive = isWritingAgent(one) || isWritingAgent(other);
  return shares && isExclusive && usesWorkspace(one) && usesWorkspace(other)
    ? "in a writing agent's workspace"
    : undefined;
}

/** The fan-out, if any, that has more members running than it allows. */
function crowdedFanOut({ attempt }: Running, inTree: Running[]): string | undefined {
  return attempt.levels.find((level, depth) => {
    const parallel = level.kind === 'step' && level.step.kind === 'branch' && level.step.each?.parallel;
    if (!parallel) return false;
    const inside = inTree
      .map((other) => other.attempt.levels)
      .filter((levels) => levels[depth]?.path === level.path);
    return new Set(inside.map((levels) => levels[depth + 1]!.path)).size > parallel;
  })?.path;
}

export const exclusion: Oracle = (bench) => {
  const running = new Map<string, Running>();

  return {
    dispatched(task, epoch) {
      const attempt = bench.record.attempt(task.attemptId);
      if (!attempt) return;
      const own = { task, attempt, epoch };
      const others = [...running.values()];
      const inTree = others.filter((other) => other.attempt.root === attempt.root);
      running.set(task.attemptId, own);
      // A tree ends what a dead coordinator has left of its own attempts, and knows nothing of other trees'.
      for (const other of others.filter((one) => inTree.includes(one) || one.epoch === epoch)) {
        const how = clash(own, other);
        if (how) bench.object(`${task.attemptId} runs beside ${other.task.attemptId}, ${how}`);
      }
      const fanOut = crowdedFanOut(own, [...inTree, own]);
      if (fanOut) bench.object(`${task.attemptId} is one member too many for ${fanOut}`);
      const taken = others.filter((other) => other.epoch === epoch && slotOf(other) === slotOf(own)).length;
      if (taken >= bench.climate.concurrency[slotOf(own)])
        bench.object(`${task.attemptId} runs without a slot`);
    },

    exited({ attemptId }) {
      running.delete(attemptId);
    },
  };
};
