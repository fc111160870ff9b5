// The steps that wait: for a human, a time, a signal or another work order.

import type { ApproveStep, WaitStep } from '../plan.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import { parseDuration, parseTime } from '../units.ts';
import type { Basics } from './basics.ts';
import type { WrittenAs } from './format.ts';
import { compileSchema } from './schemas.ts';
import type { Scope } from './scope.ts';
import type { Site } from './site.ts';
import { compileTemplate } from './templates.ts';

const MAX_ID_LENGTH = 256;

const LITERALS: Record<WaitStep['on'], { isValid: (text: string) => boolean; what: string }> = {
  for: {
    isValid: (text) => parseDuration(text) !== undefined,
    what: 'a duration with its unit, such as 30s, 1h30m or 3d',
  },
  until: {
    isValid: (text) => parseTime(text) !== undefined,
    what: 'a time with its zone, such as 2030-01-31T09:00:00Z or 2030-01-31T09:00+01:00',
  },
  signal: {
    isValid: (text) => text.length <= MAX_ID_LENGTH,
    what: `a name of at most ${MAX_ID_LENGTH} characters`,
  },
  workOrder: { isValid: (text) => text.length <= MAX_ID_LENGTH, what: 'the id of a work order' },
};

export function compileWait(step: WrittenAs<'wait'>, basics: Basics, scope: Scope, site: Site): WaitStep {
  const written = Object.entries(step.wait) as [WaitStep['on'], string][];
  if (written.length !== 1) {
    site
      .at('wait')
      .report(
        '`wait` takes exactly one of `for`, `until`, `signal` and `workOrder`. To bound a wait, add `timeout`.',
      );
  }
  const [on, text] = written[0] ?? ['for', '0s'];
  const value = compileTemplate(text, scope, site.at('wait', on));
  if (value.every((part) => typeof part === 'string') && !LITERALS[on].isValid(text)) {
    site.at('wait', on).report(`\`${on}\` must be ${LITERALS[on].what}, not ${quote(text)}.`);
  }
  if (step.schema !== undefined && on !== 'signal') {
    site
      .at('schema')
      .report("`schema` checks a signal's data, and this wait is not for a signal. Remove it.");
  }
  return { ...basics, kind: 'wait', on, value, ...compileSchema(step.schema, site) };
}

export function compileGate(
  step: WrittenAs<'approve'>,
  basics: Basics,
  scope: Scope,
  site: Site,
): ApproveStep {
  const { approvers } = step;
  if (approvers?.length === 0)
    site.at('approvers').report('With no `approvers`, nobody could decide. Name one, or remove the key.');
  const redo = step.redo === undefined ? undefined : redoTarget(step.redo, basics.id, scope, site.at('redo'));
  return {
    ...basics,
    kind: 'approve',
    text: compileTemplate(step.approve, scope, site.at('approve')),
    ...(approvers && { approvers }),
    ...(redo !== undefined && { redo }),
  };
}

function redoTarget(target: string, gate: string, scope: Scope, site: Site): number | undefined {
  const { graph } = scope.frame!;
  const position = graph.positions.get(target);
  if (position === undefined) {
    const siblings = graph.ids.filter((id) => id !== gate);
    site.report(
      `${quote(target)} is not a sibling of this gate. ${advise(target, siblings, 'Name a step that it needs.')}`,
    );
    return undefined;
  }
  graph.claimAncestor(position, graph.positions.get(gate)!, () =>
    site.report(
      `\`redo\` names ${quote(target)}, which does not come before this gate. Name a step that the gate needs.`,
    ),
  );
  return position;
}
