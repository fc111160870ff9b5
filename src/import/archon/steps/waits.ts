// `approval`, `cancel` and `wait` nodes.

import { formatDuration } from '../../../workflow/units.ts';
import { embedded, escaped } from '../cel.ts';
import type { Conversion, Draft } from '../conversion.ts';
import type { Node } from '../graph.ts';
import { schemaOf } from '../outputs.ts';
import { Reader } from '../references.ts';
import { agentStep } from './agents.ts';

const DEFAULT_REJECTIONS = 3;

export function convertApproval(conversion: Conversion, node: Node): Draft {
  const { fields } = node;
  const { message, decisions, on_reject: rework } = node.written.approval!;
  const text = new Reader(conversion, node, 'approval.message').template(message);
  fields.carried('approval.message', 'approval.capture_response');
  if (decisions && !rework) {
    fields.changed('approval.decisions', 'It is a question, answered as `{"decision":"ID","text":"…"}`.');
    const choices = decisions.map(({ id, label }) => `- ${id}${label ? `: ${label}` : ''}`);
    return { ask: `${text.trimEnd()}\n\n${escaped(choices.join('\n'))}`, schema: schemaOf(node) };
  }
  fields.changed(
    'approval.message',
    'A rejection ends the run as failed. If the files change after an approval, a later step with outside effects asks again.',
  );
  const reworks = rework ? (rework.max_attempts ?? DEFAULT_REJECTIONS) - 1 : 0;
  fields.carried('approval.on_reject.prompt', 'approval.on_reject.max_attempts');
  if (!rework || reworks === 0) return { approve: text, onFailure: 'fail' };

  const [work, gate] = [conversion.ids.free('rework'), conversion.ids.free('gate')];
  const reader = new Reader(conversion, node, 'approval.on_reject.prompt');
  reader.locals.REJECTION_REASON = { cel: 'feedback', type: 'string' };
  const step = agentStep(conversion, node, { reader, prompt: rework.prompt });
  return {
    onFailure: 'fail',
    steps: {
      [work]: { if: "feedback != ''", limits: { attempts: reworks }, ...step },
      [gate]: {
        needs: work,
        join: 'always',
        if: `steps.${work}.status != 'failed'`,
        approve: text,
        redo: work,
      },
    },
    output: embedded(`steps.${gate}.output`),
  };
}

export function convertCancel(conversion: Conversion, node: Node): Draft {
  node.fields.changed('cancel', "The run ends as failed, with the reason in this step's log.");
  return failingStep(new Reader(conversion, node, 'cancel').template(node.written.cancel!));
}

export function failingStep(reason: string): Draft {
  return { access: 'none', onFailure: 'fail', stdin: reason, run: 'cat >&2; exit 1' };
}

export function convertWait(conversion: Conversion, node: Node): Draft {
  const { duration_ms: duration, until, event, deadline_ms: deadline, attention, form } = node.written.wait!;
  const given = Object.entries({ duration_ms: duration, until, event, attention }).filter(
    ([, value]) => value,
  );
  const field = given.length === 1 ? `wait.${given[0]![0]}` : 'wait';
  const reader = new Reader(conversion, node, field);
  if (given.length !== 1)
    reader.block('A wait takes one of `duration_ms`, `until`, `event` and `attention`.');
  if (attention) {
    if (form !== undefined && form !== 'message')
      node.fields.block('wait.form', 'Only a plain message is imported.');
    reader.note('It is a question, for `praxis answer`.');
    const id = conversion.ids.free('question');
    const question = { ask: reader.template(attention), schema: { type: 'string' } };
    return { steps: { [id]: question }, output: { text: embedded(`steps.${id}.output`) } };
  }
  reader.note('Its output has no `waited_ms`.');
  const id = conversion.ids.free('pause');
  if (!event) {
    const wait = until
      ? { until: reader.template(until) }
      : { for: formatDuration(Math.ceil(duration ?? 1)) };
    return { steps: { [id]: { wait } }, output: { status: 'satisfied' } };
  }
  reader.note('The event is sent with `praxis signal`.');
  node.fields.carried('wait.deadline_ms');
  const signal = reader.template(event);
  const timeout = deadline && formatDuration(Math.ceil(deadline));
  return {
    steps: { [id]: { wait: { signal }, timeout, onFailure: 'continue' } },
    output: {
      status: embedded(`steps.${id}.status == 'succeeded' ? 'satisfied' : 'expired'`),
      event: signal,
      payload: embedded(`steps.${id}.output`),
    },
  };
}
