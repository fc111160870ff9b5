// A workflow's nodes as Archon runs them: includes written out, and the whole in layers.

import { MAX_NESTING } from '../../workflow/bounds.ts';
import { isMap } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { describeIssue, KINDS, SCHEMAS, type ArchonNode, type ArchonWorkflow, type Kind } from './format.ts';
import type { Fields, Ledger } from './ledger.ts';
import type { Library, WorkflowFile } from './library.ts';
import { Names } from './names.ts';

export const MAX_NODES = 2000;
const TOOL_BANS = ['allowed_tools', 'denied_tools', 'hooks'];

export type Rule = NonNullable<ArchonNode['trigger_rule']>;

/** What the names in a node's text mean. */
export interface Scope {
  file: WorkflowFile;
  workflow: ArchonWorkflow;
  header: Fields;
  /** An include's id stands for the node that gives its output. */
  nodes: Map<string, Node>;
  /** Around the body of a loop. */
  outer?: Scope;
  /** The include that brought the file in, whose `with` gives its inputs. */
  includedBy?: Include;
  prefix: string;
}

export interface Include {
  written: ArchonNode;
  fields: Fields;
  scope: Scope;
  deps: Node[];
}

export interface Node {
  /** The id of its step. */
  id: string;
  kind: Exclude<Kind, 'include'>;
  written: ArchonNode;
  fields: Fields;
  scope: Scope;
  graph: Graph;
  deps: Node[];
  rule: Rule;
  /** The includes that it is a first node of, and those that it lies further inside. */
  enters: Include[];
  inside: Include[];
  layer: number;
  /** The earlier siblings whose output it, or something in it, reads. */
  reads: Set<Node>;
  body?: Graph;
}

export interface Graph {
  /** In the order written. */
  nodes: Node[];
  layers: Node[][];
  scope: Scope;
  /** The loop that this is the body of. */
  owner?: Node;
}

/** A node, or all that an include stands for. */
interface Block {
  written: ArchonNode;
  fields: Fields;
  nodes: Node[];
  output: Node | undefined;
  include?: Include;
}

export function sinksOf(nodes: Node[]): Node[] {
  const needed = new Set(nodes.flatMap(({ deps }) => deps));
  return nodes.filter((node) => !needed.has(node));
}

export function findNode(scope: Scope | undefined, id: string): Node | undefined {
  return scope && (scope.nodes.get(id) ?? findNode(scope.outer, id));
}

export class Expander {
  readonly ids = new Names();
  readonly #library: Library;
  readonly #ledger: Ledger;
  #count = 0;

  constructor(library: Library, ledger: Ledger) {
    this.#library = library;
    this.#ledger = ledger;
  }

  /** Undefined, with the reason in the ledger, for a file that is no workflow. */
  open(file: WorkflowFile, label: string): Scope | undefined {
    const header = this.#ledger.open(label, file.document);
    if (file.fault) return header.blockAll('file', file.fault);
    const { data, error } = SCHEMAS.header.safeParse(file.document);
    if (data) {
      refuseMisplacedBans(header, data, TOOL_BANS);
      return { file, workflow: data, header, nodes: new Map(), prefix: '' };
    }
    const { field, why } = describeIssue(error, file.document);
    const isWorkflow = isMap(file.document) && 'nodes' in file.document;
    return isWorkflow
      ? header.blockAll(field, why)
      : header.blockAll('file', 'This is not a workflow of Archon, which has `name` and `nodes`.');
  }

  expand(written: unknown[], scope: Scope, owner?: Node): Graph {
    const graph: Graph = { nodes: [], layers: [], scope, owner };
    graph.nodes = this.#expandList(written, scope, graph);
    graph.layers = layersOf(graph.nodes);
    return graph;
  }

  #expandList(list: unknown[], scope: Scope, graph: Graph): Node[] {
    const blocks = new Map<string, Block>();
    for (const [index, given] of list.entries()) {
      if (++this.#count > MAX_NODES) {
        scope.header.block('nodes', `With its includes, the workflow has more than ${MAX_NODES} nodes.`);
        return [];
      }
      const block = this.#expandOne(given, index, scope, graph);
      if (!block) continue;
      const { id } = block.written;
      if (blocks.has(id)) block.fields.block('id', 'An earlier node has this id. Rename one.');
      blocks.set(id, block);
      if (block.output) scope.nodes.set(id, block.output);
    }
    const sinks = new Map(blocks.entries().map(([id, { nodes }]) => [id, sinksOf(nodes)]));
    for (const block of blocks.values()) connect(block, sinks);
    return [...blocks.values()].flatMap(({ nodes }) => nodes);
  }

  #expandOne(given: unknown, index: number, scope: Scope, graph: Graph): Block | undefined {
    const named = isMap(given) && typeof given.id === 'string' ? given.id : `#${index + 1}`;
    const fields = this.#ledger.open(scope.prefix + named, given);
    const { data: written, error } = SCHEMAS.node.safeParse(given);
    if (error) {
      const { field, why } = describeIssue(error, given);
      return fields.blockAll(field || 'node', why);
    }
    const kinds = KINDS.filter((kind) => written[kind] !== undefined);
    const [kind] = kinds;
    if (!kind || kinds.length > 1)
      return fields.blockAll('node', `A node takes exactly one of ${KINDS.map(quote).join(', ')}.`);
    fields.carried('id', 'depends_on', 'when', 'trigger_rule');
    if (kind === 'include' || kind === 'loop_group' || kind === 'workflow')
      refuseMisplacedBans(fields, written, [...TOOL_BANS, 'sandbox']);
    if (kind === 'include') return this.#include({ written, fields, scope, deps: [] }, graph);

    const id = this.ids.take(scope.prefix + written.id);
    if (id !== scope.prefix + written.id) fields.changed('id', `The step is named ${quote(id)}.`);
    const rule = written.trigger_rule ?? 'all_success';
    const links = { deps: [], enters: [], inside: [], layer: 0, reads: new Set<Node>() };
    const node: Node = { id, kind, written, fields, scope, graph, rule, ...links };
    if (written.loop_group)
      node.body = this.expand(written.loop_group.nodes, { ...scope, nodes: new Map(), outer: scope }, node);
    return { written, fields, nodes: [node], output: node };
  }

  #include(include: Include, graph: Graph): Block {
    const { written, fields, scope: outer } = include;
    const empty = { written, fields, nodes: [], output: undefined };
    const file = this.#library.workflow(written.include!);
    const around = [...filesAround(outer)];
    if (!file || around.includes(file) || around.length > MAX_NESTING) {
      fields.block(
        'include',
        file ? 'The includes lead in a circle, or too deep.' : missing(written.include!),
      );
      return empty;
    }
    const prefix = `${outer.prefix}${written.id}__`;
    const opened = this.open(file, `${outer.prefix}${written.id} (${file.name})`);
    if (!opened) return empty;
    const scope = { ...opened, prefix, includedBy: include };
    fields.changed('include', `Its nodes are written out, each named ${quote(`${prefix}ID`)}.`);
    checkInputs(include, scope);
    const nodes = this.#expandList(scope.workflow.nodes, scope, graph);
    return { written, fields, nodes, output: returnedNode(scope) ?? sinksOf(nodes)[0], include };
  }
}

/** Their author meant them for the agents inside. */
function refuseMisplacedBans(fields: Fields, written: Record<string, unknown>, keys: string[]): void {
  for (const key of keys)
    if (written[key] !== undefined)
      fields.block(key, 'Archon ignores it here, and it cannot be enforced. Put it on the nodes inside.');
}

export function missing(name: string): string {
  return `${quote(name)} was not found. If it is one of Archon's own, name a checkout of Archon with --defaults.`;
}

export function returnedNode({ workflow: { returns }, nodes, header }: Scope): Node | undefined {
  if (returns === undefined) return undefined;
  if (nodes.has(returns)) header.carried('returns');
  else header.block('returns', `There is no node ${quote(returns)}.`);
  return nodes.get(returns);
}

/** The value of an included file's input, and the scope in which it was written. */
export function givenInput({ includedBy, workflow }: Scope, name: string): Json | undefined {
  const given = includedBy?.written.with ?? {};
  if (Object.hasOwn(given, name)) return given[name];
  const declared = Object.hasOwn(workflow.inputs ?? {}, name) ? (workflow.inputs![name] ?? {}) : undefined;
  return declared && !declared.required ? (declared.default ?? '') : undefined;
}

function checkInputs({ written, fields }: Include, scope: Scope): void {
  const { header, workflow } = scope;
  fields.carried('with', ...Object.keys(written.with ?? {}).map((name) => `with.${name}`));
  header.carried('name', 'nodes');
  header.changed('description', 'That of an included workflow is not kept.');
  for (const name of Object.keys(workflow.inputs ?? {})) {
    header.carried(...['', '.required', '.default', '.description'].map((key) => `inputs.${name}${key}`));
    if (givenInput(scope, name) === undefined) fields.block('with', `The input ${quote(name)} is required.`);
  }
}

function* filesAround(scope: Scope | undefined): Generator<WorkflowFile> {
  for (let at = scope; at; at = at.includedBy?.scope) yield at.file;
}

function connect({ written, fields, nodes, include }: Block, sinks: Map<string, Node[]>): void {
  const deps = [...new Set(written.depends_on)].flatMap((id) => {
    if (!sinks.has(id)) fields.block('depends_on', `There is no node ${quote(id)} beside this one.`);
    return sinks.get(id) ?? [];
  });
  if (include) include.deps = deps;
  for (const node of nodes) {
    const isFirst = node.deps.length === 0;
    if (isFirst) node.deps = deps;
    if (!include) continue;
    (isFirst ? node.enters : node.inside).push(include);
    const hasOwnRule = [node, ...node.enters.slice(0, -1)].some((at) => at.written.trigger_rule);
    if (isFirst && !hasOwnRule) node.rule = written.trigger_rule ?? node.rule;
  }
}

function layersOf(nodes: Node[]): Node[][] {
  const layers: Node[][] = [];
  const placed = new Set<Node>();
  for (let left = nodes; left.length > 0; left = left.filter((node) => !placed.has(node))) {
    const layer = left.filter(({ deps }) => deps.every((dep) => placed.has(dep)));
    if (layer.length === 0) {
      left[0]!.fields.block('depends_on', 'It lies in or behind a circle of dependencies.');
      break;
    }
    for (const node of layer) placed.add(Object.assign(node, { layer: layers.length }));
    layers.push(layer);
  }
  return layers;
}
