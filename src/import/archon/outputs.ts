// What Archon's `$node.output` is, in terms of the step that the node has become.

import { isMap, own } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { literal, member, resultOf, type Value } from './cel.ts';
import { sinksOf, type Node } from './graph.ts';

const TYPES: Record<string, Value['type']> = {
  string: 'string',
  boolean: 'boolean',
  number: 'number',
  integer: 'number',
};

const WAIT_SCHEMA = {
  properties: { status: { type: 'string' }, event: {}, payload: {} },
  required: ['status'],
};

/** That of the step's output. Only an agent is held to its `output_format`. */
export function schemaOf({ kind, written }: Node): Record<string, Json> | undefined {
  if (kind === 'wait') return written.wait!.attention ? undefined : WAIT_SCHEMA;
  const { decisions, on_reject: rework } = written.approval ?? {};
  if (!decisions || rework)
    return ['prompt', 'command', 'loop'].includes(kind) ? written.output_format : undefined;
  return {
    type: 'object',
    properties: {
      decision: { type: 'string', enum: decisions.map(({ id }) => id) },
      text: { type: 'string' },
    },
    required: ['decision'],
    additionalProperties: false,
  };
}

export function outputOf(node: Node, result = resultOf(node)): Value {
  const { approval } = node.written;
  if (!approval || schemaOf(node)) return { cel: `${result}.output`, file: `${result}.outputFile` };
  if (!approval.capture_response) return { cel: "''", type: 'string' };
  const note = `${result}.output.note`;
  const cel = `(${result}.status != 'succeeded' ? '' : ${note} == '' ? 'Approved' : ${note})`;
  return { cel, type: 'string' };
}

export function fieldOf(node: Node, field: string, result: string): { value: Value; doubt?: string } {
  const { properties, required } = schemaOf(node) ?? {};
  const output = outputOf(node, result).cel;
  if (!isMap(properties)) return { value: { cel: member(`json(${output})`, field) } };
  const cel = member(output, field);
  const declared = own(properties, field);
  if (declared === undefined)
    return {
      value: { cel },
      doubt: `${quote(node.id)} declares no ${quote(field)}, so reading it fails the step.`,
    };
  if (!Array.isArray(required) || !required.includes(field))
    return { value: { cel: `(${literal(field)} in ${output} ? ${cel} : dyn(''))` } };
  return {
    value: {
      cel,
      type: isMap(declared) && typeof declared.type === 'string' ? own(TYPES, declared.type) : undefined,
    },
  };
}

/** That of the first of the last nodes to have given any. */
export function finalOutput(nodes: Node[]): Value {
  const outputs = sinksOf(nodes)
    .filter(({ kind }) => kind !== 'cancel')
    .map((node) => outputOf(node).cel);
  if (outputs.length < 2) return { cel: outputs[0] ?? "''" };
  return {
    cel: `([${outputs.map((cel) => `dyn(${cel})`).join(', ')}].filter(each, text(each) != '') + [dyn('')])[0]`,
  };
}
