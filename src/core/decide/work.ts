// A task with its values filled in.

import { hash } from 'node:crypto';
import type { InputFile, Job, Manifest } from '../../workflow/job.ts';
import type { AgentStep, TaskStep } from '../../workflow/plan.ts';
import type { TreeState } from '../../workflow/vocabulary.ts';
import { outcomesAt, type Context } from '../facts.ts';
import { deliveryIdOf } from '../names.ts';
import { present } from '../outputs.ts';
import type { Node, Tree } from '../state.ts';
import { effectOf, isEngineStep, sibling } from '../tree.ts';
import { Values } from '../values.ts';

const HANDOVER_NOTE =
  '\n\nYou take this task over from another agent, whose unfinished work is in the workspace. Its last words are among your handoffs, in $PRAXIS_HANDOFF.';

export interface Work {
  job: Job;
  files: InputFile[];
  handoffs: Manifest[];
  /** Covers what the step is and the values that it was given. */
  fingerprint: string;
  approved?: TreeState;
}

export function workOf({ tree, facts }: Context, node: Node, step: TaskStep): Work {
  const values = new Values(facts, node);
  const job = jobOf(tree, node, step, values);
  const { files } = values;
  const fingerprint = node.task!.fingerprint ?? fingerprintOf(step, job, files);
  const keys = step.needs.map((position) => sibling(node, position).key);
  const handoffs = outcomesAt(facts, keys).map((found): Manifest => {
    const { handoff, path, status, output, stored, error, artifacts, summary } = present(found);
    const deliveryId = deliveryIdOf(handoff, node);
    return { ...handoff, deliveryId, step: path, status, output, stored, error, artifacts, summary };
  });
  const { handover } = node;
  if (handover) handoffs.push({ ...handover, deliveryId: deliveryIdOf(handover, node) });
  if (node.task!.check === 'due') {
    const env = job.kind === 'run' ? job.env : {};
    return { job: { kind: 'run', command: step.check!, env }, files, handoffs, fingerprint };
  }
  const approved = node.approval && reachesOutside(tree, step) ? node.approval.seen : undefined;
  return { job, files, handoffs, fingerprint, approved };
}

function jobOf(tree: Tree, node: Node, step: TaskStep, values: Values): Job {
  switch (step.kind) {
    case 'run': {
      const env = Object.fromEntries(
        Object.entries(step.env).map(([name, text]) => [name, values.pieces(text)]),
      );
      return {
        kind: 'run',
        command: step.command,
        shell: step.shell,
        env,
        stdin: step.stdin && values.pieces(step.stdin),
      };
    }
    case 'call':
      return { kind: 'call', module: step.module, export: step.export, input: values.value(step.with) };
    case 'agent': {
      const { program, model, tools, trust } = step;
      const prompt = [...values.pieces(step.prompt), ...(node.handover ? [HANDOVER_NOTE] : [])];
      return {
        kind: 'agent',
        program,
        prompt,
        model,
        tools,
        trust,
        session: sessionOf(node, step, values),
        answers: node.task!.answers,
      };
    }
    case 'clone': {
      const { from, name } = node.workspace.clone!;
      const operations = tree.undo.get(name);
      return {
        kind: 'clone',
        from,
        undo: operations && {
          operations,
          ref: `refs/praxis/stale/${name.replaceAll('.', '-')}/${node.instance}`,
        },
      };
    }
    case 'result':
      return { kind: 'result' };
    case 'verify': {
      const { clone, final } = node.workspace;
      return { kind: 'verify', command: step.command, setup: step.setup, commit: clone && final?.commit };
    }
  }
}

function sessionOf(node: Node, step: AgentStep, values: Values): Extract<Job, { kind: 'agent' }>['session'] {
  const earlier = step.continue && values.conversation(step.continue);
  // An agent that has taken a step over cannot go on with its predecessor's conversation.
  const from = earlier?.agent === step.agent ? earlier.session : undefined;
  if (node.task!.session) return { id: node.task!.session, mode: 'resume', ...(from && { from }) };
  return from ? { id: from, mode: 'continue' } : undefined;
}

/** Files count by what they hold, since their paths differ from run to run. */
function fingerprintOf(step: TaskStep, job: Job, files: InputFile[]): string {
  let material = JSON.stringify(job);
  for (const { path, content } of files)
    material = material.replaceAll(path, () => hash('sha256', JSON.stringify(content)));
  return hash('sha256', step.digest + material, 'base64url');
}

function reachesOutside(tree: Tree, step: TaskStep): boolean {
  const effect = effectOf(tree, step);
  return !isEngineStep(step) && (effect === 'external' || effect === 'idempotent');
}
