// `loop` and `loop_group` nodes. In Archon any one of the signal, the field and the command ends a loop.

import { allOf, embedded, literal, member, resultOf, type Value } from '../cel.ts';
import type { Conversion, Draft } from '../conversion.ts';
import type { LoopControl } from '../format.ts';
import { sinksOf, type Node } from '../graph.ts';
import { finalOutput } from '../outputs.ts';
import { answerId, lastAnswer, Reader, workId } from '../references.ts';
import { agentStep } from './agents.ts';
import { shellStep } from './commands.ts';

const ACCEPT = 'ok';

interface Pass {
  steps: Draft;
  /** The steps after which the pass is judged. */
  last: string[];
  /** What the pass has said. */
  said: Value;
  isStructured: boolean;
  /** Further ways for the loop to end. */
  exits: string[];
}

const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const inTags = (signal: string): string => `<[a-z][^>]*>\\s*${escapePattern(signal)}\\s*</[\\w-]+>`;

/** A raw string is easier on the eye, where the pattern allows one. */
const patternLiteral = (pattern: string): string =>
  /['\n]/.test(pattern) ? literal(pattern) : `r'${pattern}'`;

/** In a pair of tags, alone on a line, or at the very end. */
function signalPattern(signal: string): string {
  const word = escapePattern(signal);
  return patternLiteral(`(?i:${inTags(signal)})|(?m:^\\s*${word}\\s*$)|${word}[\\s.,;:!?]*$`);
}

function withoutTags(text: string, signal: string | undefined): string {
  const tags = ['<promise>.*?</promise>', ...(signal ? [inTags(signal)] : [])];
  return `${text}.without(${patternLiteral(`(?is)${tags.join('|')}`)}).trim()`;
}

export function convertLoop(conversion: Conversion, node: Node): Draft {
  const { written, fields } = node;
  const loop = written.loop!;
  const id = workId(conversion);
  const reader = new Reader(conversion, node, loop.command ? 'loop.command' : 'loop.prompt').bind();
  fields.carried('loop.prompt', 'loop.command', 'loop.until_field');
  fields.changed('context', 'A loop always starts afresh, as in Archon.');
  for (const key of ['allowed_tools', 'denied_tools', 'maxBudgetUsd', 'mcp', 'skills', 'systemPrompt'])
    fields.changed(key, 'Archon ignores it on a loop. Here it applies to each pass.');
  if (!loop.prompt === !loop.command) reader.block('A loop takes either `prompt` or `command`.');
  const isStructured = written.output_format !== undefined;
  const before = `previous.${id}.output`;
  reader.locals.LOOP_PREV_OUTPUT = { cel: isStructured ? before : withoutTags(before, loop.until) };
  if (loop.interactive) reader.locals.LOOP_USER_INPUT = lastAnswer(conversion);

  const request = { reader, prompt: loop.prompt, command: loop.command };
  const steps = { [id]: agentStep(conversion, node, request, loop.fresh_context ? undefined : id) };
  const said: Value = { cel: `steps.${id}.output`, type: isStructured ? undefined : 'string' };
  const field = loop.until_field;
  const exits = field ? [`${literal(field)} in ${said.cel} && ${member(said.cel, field)} == true`] : [];
  return repeat(conversion, node, loop, { steps, last: [id], said, isStructured, exits }, reader.locals);
}

/** `body` is the steps of its nodes. `verdict` is the last of them, where there is one that judges the others. */
export function convertGroup(conversion: Conversion, node: Node, body: Draft, verdict?: string): Draft {
  const { nodes } = node.body!;
  const group = node.written.loop_group!;
  node.fields.carried('loop_group.nodes');
  const last = [...sinksOf(nodes).map(({ id }) => id), ...(verdict ? [verdict] : [])];
  const locals: Reader['locals'] = group.interactive ? { LOOP_USER_INPUT: lastAnswer(conversion) } : {};
  return repeat(
    conversion,
    node,
    group,
    { steps: body, last, said: finalOutput(nodes), isStructured: false, exits: [] },
    locals,
  );
}

function repeat(
  conversion: Conversion,
  node: Node,
  control: LoopControl,
  pass: Pass,
  locals: Reader['locals'],
): Draft {
  const { kind, fields } = node;
  const { until, until_bash: command, interactive } = control;
  const keys = [
    'until',
    'until_bash',
    'fresh_context',
    'interactive',
    'gate_message',
    'signal_completes',
    'max_iterations',
  ];
  fields.carried(...keys.map((key) => `${kind}.${key}`));
  const { steps, said } = pass;
  const text = said.type === 'string' ? said.cel : `text(${said.cel})`;
  const exits = [...pass.exits, ...(until ? [`${text}.matches(${signalPattern(until)})`] : [])];
  const readerOf = (key: string): Reader =>
    new Reader(conversion, node, `${kind}.${key}`, { scope: node.body?.scope ?? node.scope, fields });
  const after = (needs: string[]): Draft => ({ needs, join: node.body ? 'always' : undefined });
  let { last } = pass;
  const unlessFailed = last.map((id) => `${resultOf({ id })}.status in ['succeeded', 'skipped']`);
  const whole = node.body ? unlessFailed : [];

  if (command) {
    const id = conversion.ids.free('check');
    const reader = readerOf('until_bash');
    Object.assign(reader.locals, locals);
    const { step } = shellStep(conversion, command, reader);
    steps[id] = { ...after(last), if: allOf(whole) || undefined, onFailure: 'continue', ...step };
    exits.push(`steps.${id}.status == 'succeeded'`);
    last = [id];
  }
  if (exits.length === 0) fields.block(kind, 'Nothing ends the loop. Give it `until` or `until_bash`.');
  let done = exits.join(' || ');

  if (interactive) {
    const id = answerId(conversion);
    const message = readerOf('gate_message')
      .template(control.gate_message ?? '')
      .trim();
    const asks = `${control.signal_completes ? '' : 'index == 0 || '}!(${done})`;
    const how = `Your answer goes to the next pass. If this one has finished the work, "${ACCEPT}" accepts it.`;
    const ask = [embedded(withoutTags(text, until)), message, how].filter(Boolean).join('\n\n');
    steps[id] = { ...after(last), if: allOf([...whole, asks]), ask, schema: { type: 'string' } };
    fields.changed(
      `${kind}.interactive`,
      `It asks a question, for \`praxis answer\`. "${ACCEPT}" stands for an approval with no comment.`,
    );
    done = allOf([done, `text(steps.${id}.output) in ['', '${ACCEPT}']`]);
  }
  const output = node.body || pass.isStructured ? said.cel : withoutTags(said.cel, until);
  return { loop: { max: control.max_iterations, until: done }, steps, output: embedded(output) };
}
