// `workflow` nodes: one child, or with `fan_out` one for each item.

import { quote } from '../../../workflow/problems.ts';
import { asText, embedded, joined } from '../cel.ts';
import type { Conversion, Draft } from '../conversion.ts';
import { missing, type Node } from '../graph.ts';
import { validName } from '../names.ts';
import { Reader } from '../references.ts';

const DEFAULT_PARALLEL = 5;

export function convertChild(conversion: Conversion, node: Node): Draft {
  const { written, fields } = node;
  const { fan_out: fanOut } = written;
  const isIsolated = written.isolation === 'worktree';
  const step = childStep(conversion, node, isIsolated);
  fields.carried('isolation');
  if (!fanOut && !isIsolated) return step;

  const id = conversion.ids.free('child');
  const isTolerant = fanOut !== undefined && fanOut.join !== 'all_success';
  const branch = {
    workspace: isIsolated ? 'branch' : undefined,
    steps: { [id]: isTolerant ? { ...step, required: false, onFailure: 'fail' } : step },
    output: embedded(`steps.${id}.output`),
  };
  if (!fanOut) return branch;

  fields.carried(...['items', 'as', 'max_parallel', 'join'].map((key) => `fan_out.${key}`));
  const items = joined(new Reader(conversion, node, 'fan_out.items').parts(fanOut.items.trim()));
  const members = conversion.ids.free('members');
  const failure = "{'archon_failed': true, 'error': member.error.message, 'status': member.status}";
  const element = isTolerant
    ? `member.status == 'succeeded' ? member.output : dyn(${failure})`
    : 'member.output';
  const each = { each: `json(${items.cel})`, parallel: fanOut.max_parallel ?? DEFAULT_PARALLEL };
  return {
    steps: { [members]: { ...each, onFailure: isTolerant ? 'continue' : undefined, ...branch } },
    output: embedded(`steps.${members}.output.map(member, ${element})`),
  };
}

function childStep(conversion: Conversion, node: Node, isIsolated: boolean): Draft {
  const { written, fields } = node;
  const name = written.workflow!;
  const file = conversion.library.workflow(name);
  const child = file && conversion.child(file, isIsolated || conversion.inClone ? 'inherited' : 'in-place');
  if (!child || child.isRefused) {
    const why = child
      ? `${quote(name)} is refused. Its own report says why.`
      : `${quote(name)} leads back to this workflow.`;
    fields.block('workflow', file ? why : missing(name));
    return {};
  }
  fields.changed(
    'workflow',
    `It runs ${quote(child.path)}, a copy that works in the workspace that it is given.`,
  );
  for (const [path, text] of child.files) conversion.files.set(path, text);

  const inputs: Draft = {};
  const reader = new Reader(conversion, node, 'input');
  if (written.fan_out) {
    fields.changed('input', 'Each child gets its item instead, as in Archon.');
    inputs.ARGUMENTS = embedded('text(item)');
    const as = validName(written.fan_out.as ?? '');
    if (child.inputs.includes(as)) inputs[as] = embedded('item');
  } else if (written.input !== undefined) {
    fields.carried('input');
    inputs.ARGUMENTS = embedded(asText(joined(reader.parts(written.input))));
  }
  if (child.inputs.includes('BASE_BRANCH')) inputs.BASE_BRANCH = reader.template('$BASE_BRANCH');
  fields.carried('with');
  for (const [key, value] of Object.entries(written.with ?? {})) {
    if (!child.inputs.includes(validName(key))) {
      fields.refused(`with.${key}`, 'The child neither declares nor uses it.');
      continue;
    }
    fields.carried(`with.${key}`);
    inputs[validName(key)] = new Reader(conversion, node, `with.${key}`).value(value);
  }
  return {
    workflow: conversion.toRoot + child.path,
    with: Object.keys(inputs).length > 0 ? inputs : undefined,
  };
}
