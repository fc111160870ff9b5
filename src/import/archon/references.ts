// Archon's `$` names, as expressions.

import { basename } from 'node:path';
import { isMap, textOf } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import {
  embedded,
  escaped,
  joined,
  literal,
  member,
  resultOf,
  template,
  type Part,
  type Value,
} from './cel.ts';
import type { Conversion } from './conversion.ts';
import { findNode, givenInput, type Node, type Scope } from './graph.ts';
import type { Fields } from './ledger.ts';
import { validName } from './names.ts';
import { fieldOf, outputOf } from './outputs.ts';

/** Includes that each pass an input on twice would double it at every level. */
const MAX_MENTIONS = 10_000;

const NAME = '[A-Za-z_][\\w-]*';
const OUTPUT = `(?:LOOP_PREV\\.)?${NAME}\\.output(?:\\.[A-Za-z_]\\w*)?`;
const INPUT = `INPUTS\\.${NAME}`;
/** Archon pastes these into code too. */
const SETTINGS = 'WORKFLOW_ID|ARTIFACTS_DIR|STATE_DIR|BASE_BRANCH|DOCS_DIR';
const WORDS =
  'USER_MESSAGE|ARGUMENTS|LOOP_USER_INPUT|REJECTION_REASON|LOOP_PREV_OUTPUT|(?:EXTERNAL_|ISSUE_)?CONTEXT(?!\\w)';

const IN_PROSE = new RegExp(`(\\$(?:${INPUT}|${SETTINGS}|${WORDS}|${OUTPUT}))`);
export const IN_CODE = new RegExp(`\\$(?:${INPUT}|${SETTINGS}|${OUTPUT})`, 'g');
/** What Archon puts in the environment of a command. */
export const VARIABLES = new RegExp(`\\b(?:${SETTINGS}|${WORDS}|LOG_DIR)\\b`, 'g');
const WHOLE = new RegExp(`^\\$(?:${INPUT}|${OUTPUT})$`);

export function stateFolder({ library }: Conversion): string {
  return `~/.local/state/archon/${validName(basename(library.root))}`;
}

/** Reads the text of one field of a node. */
export class Reader {
  /** What a loop or a gate gives its prompt. */
  readonly locals: Record<string, Value> = {};
  /** It has read something that differs from one workflow to the next. */
  isParticular = false;
  usesState = false;
  readonly #conversion: Conversion;
  readonly #node: Node;
  readonly #fields: Fields;
  readonly #field: string;
  readonly #scope: Scope;
  #mentions = 0;
  #bindings: Record<string, Json> = {};

  constructor(
    conversion: Conversion,
    node: Node,
    field: string,
    at: { scope: Scope; fields: Fields } = node,
  ) {
    this.#conversion = conversion;
    this.#node = node;
    this.#fields = at.fields;
    this.#field = field;
    this.#scope = at.scope;
  }

  /** Takes the node's `with` as inputs. */
  bind(): this {
    this.#bindings = this.#node.written.with ?? {};
    this.#fields.carried('with', ...Object.keys(this.#bindings).map((name) => `with.${name}`));
    return this;
  }

  get inputNames(): string[] {
    const { workflow, includedBy } = this.#scope;
    return Object.keys({ ...workflow.inputs, ...includedBy?.written.with, ...this.#bindings });
  }

  note(how: string): undefined {
    this.#fields.differs(this.#field, how);
  }

  block(why: string): Value {
    this.#fields.block(this.#field, why);
    return { cel: "''" };
  }

  parts(text: string, scope = this.#scope): Part[] {
    return text
      .split(IN_PROSE)
      .flatMap((piece, index) => (index % 2 === 1 ? this.resolve(piece, scope) : piece || []));
  }

  template(text: string): string {
    return template(this.parts(text));
  }

  /** A value for a child's input. A reference that stands alone keeps its type. */
  value(given: Json): Json {
    if (typeof given !== 'string') return escapedJson(given);
    if (WHOLE.test(given.trim())) return embedded(joined(this.parts(given.trim())).cel);
    return this.template(given);
  }

  /** `mention` starts with its `$`. */
  resolve(mention: string, scope = this.#scope): Part[] {
    if (++this.#mentions > MAX_MENTIONS)
      return [this.block(`With the inputs of its includes, it names more than ${MAX_MENTIONS} values.`)];
    const [first = '', ...rest] = mention.slice(1).split('.');
    if (rest.length === 0) return [this.#variable(first)];
    if (first === 'INPUTS') return this.input(rest[0]!, scope);
    if (first === 'LOOP_PREV' && rest[1] === 'output') return [this.#previous(rest[0]!, rest[2], scope)];
    return [this.output(first, rest[1], scope)];
  }

  output(id: string, field: string | undefined, scope = this.#scope): Value {
    this.isParticular = true;
    const producer = findNode(scope, id);
    if (producer && this.#await(producer))
      return field === undefined ? outputOf(producer) : this.#fieldOf(producer, field, resultOf(producer));
    const why = producer ? `${quote(id)} does not come before this node` : `There is no node ${quote(id)}`;
    if (field !== undefined) return this.block(`${why}, so its ${quote(field)} cannot be read.`);
    this.note(`${why}, so its output is empty, as in Archon.`);
    return { cel: "''", type: 'string' };
  }

  input(name: string, scope = this.#scope, isBound = scope === this.#scope): Part[] {
    this.isParticular = true;
    if (isBound && Object.hasOwn(this.#bindings, name)) return this.#bound(this.#bindings[name]!);
    if (scope.includedBy) {
      const given = givenInput(scope, name);
      if (given === undefined) return [this.block(`The include gives no input ${quote(name)}.`)];
      return typeof given === 'string' ? this.parts(given, scope.includedBy.scope) : [textOf(given)];
    }
    const { inputs } = this.#conversion;
    if (!inputs.has(validName(name))) {
      inputs.set(validName(name), {});
      scope.header.differs(`inputs.${name}`, 'It is used and not declared, so it is a required input.');
    }
    return [{ cel: member('inputs', validName(name)) }];
  }

  /** A binding sees the workflow's inputs, and not the node's other bindings. */
  #bound(given: Json): Part[] {
    const scope = { ...this.#scope };
    if (typeof given === 'string') return this.parts(given, scope);
    if (!isMap(given) || typeof given.from !== 'string') return [JSON.stringify(given)];
    const producer = findNode(scope, /^\$([^.]+)\.output/.exec(given.from.trim())?.[1] ?? '');
    if (!producer) return [this.block(`${quote(given.from)} is not the output of a node.`)];
    const value = joined(this.parts(given.from.trim(), scope));
    if (!('if_skipped' in given)) return [value];
    const fallback =
      typeof given.if_skipped === 'string' ? given.if_skipped : JSON.stringify(given.if_skipped);
    return [
      { cel: `(${resultOf(producer)}.status == 'skipped' ? ${literal(fallback)} : text(${value.cel}))` },
    ];
  }

  /** Notes that the reader, or the loop around it, has to wait. False where Archon would not have the output yet. */
  #await(producer: Node): boolean {
    if (producer.graph.owner === this.#node) return true;
    let holder: Node | undefined = this.#node;
    while (holder && holder.graph !== producer.graph) holder = holder.graph.owner;
    if (!holder || holder.layer <= producer.layer) return false;
    holder.reads.add(producer);
    return true;
  }

  #fieldOf(producer: Node, field: string, result: string): Value {
    const { value, doubt } = fieldOf(producer, field, result);
    if (doubt) this.note(doubt);
    return value;
  }

  #previous(id: string, field: string | undefined, scope: Scope): Value {
    this.isParticular = true;
    const producer = findNode(scope, id);
    if (!producer?.graph.owner) return this.block(`No loop around this node has a node ${quote(id)}.`);
    const result = member('previous', producer.id);
    const { cel } = field === undefined ? outputOf(producer, result) : this.#fieldOf(producer, field, result);
    return {
      cel: cel === `${result}.output` ? cel : `(${result}.status == 'succeeded' ? text(${cel}) : '')`,
    };
  }

  #variable(name: string): Part {
    const { inputs, variables, library } = this.#conversion;
    switch (name) {
      case 'WORKFLOW_ID':
        return { cel: 'run.id', type: 'string' };
      case 'DOCS_DIR':
        return library.config.docs?.path ?? 'docs/';
      case 'ARGUMENTS':
      case 'USER_MESSAGE':
        return { cel: 'inputs.ARGUMENTS', type: 'string' };
      case 'CONTEXT':
      case 'ISSUE_CONTEXT':
      case 'EXTERNAL_CONTEXT':
        inputs.set('CONTEXT', {
          type: 'string',
          default: '',
          description: 'The issue that the work is about',
        });
        this.note('`$CONTEXT` is an input, as no forge starts the run.');
        return { cel: 'inputs.CONTEXT', type: 'string' };
      case 'LOG_DIR':
      case 'ARTIFACTS_DIR':
        return { cel: 'run.shared', type: 'string' };
      case 'STATE_DIR':
      case 'BASE_BRANCH':
        this.usesState ||= name === 'STATE_DIR';
        variables.add(name);
        return { cel: `steps.${name}.output`, type: 'string' };
      default:
        this.isParticular = true;
        return this.locals[name] ?? this.#ofLoopAround(name);
    }
  }

  #ofLoopAround(name: string): Part {
    const isAsked = name === 'LOOP_USER_INPUT' && this.#node.graph.owner?.written.loop_group?.interactive;
    return isAsked ? lastAnswer(this.#conversion) : '';
  }
}

/** Of the agent inside a `loop`. */
export function workId({ ids }: Conversion): string {
  return ids.free('work');
}

export function answerId({ ids }: Conversion): string {
  return ids.free('answer');
}

export function lastAnswer(conversion: Conversion): Value {
  return { cel: `previous.${answerId(conversion)}.output` };
}

function escapedJson(value: Json): Json {
  if (typeof value === 'string') return escaped(value);
  if (Array.isArray(value)) return value.map(escapedJson);
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, escapedJson(inner)]));
}
