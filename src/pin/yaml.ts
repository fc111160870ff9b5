// Turns YAML or JSON text into a document, and a path in that document back into a place in the text.
// The library's own conversion is not used: it is quadratic in keys and aliases, and forgets how a number was spelt.

import { isAlias, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Alias, Document, Node, Pair, Scalar, YAMLError, YAMLMap } from 'yaml';
import { formatBound, MAX_ALIASED_VALUES, MAX_JSON_DEPTH } from '../workflow/bounds.ts';
import { positionIn, quote, WorkflowError, type Path } from '../workflow/problems.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { slipInBraces, slipInPlain } from './slips.ts';

/** Where a value is text whatever it looks like, so that `1.10` and `007` keep their digits. */
const TEXT_PLACES =
  /^(name|description|setup|workspace\/\w+|accept\/checks\/[^/]+|agents\/[^/]+\/command\/\d+|(steps\/[^/]+\/)+(run|check|stdin|prompt|approve|ask|env\/[^/]+|wait\/\w+|workspace\/\w+))$/;

const COMMAND_PLACES = /^(setup|accept\/checks\/[^/]+|(steps\/[^/]+\/)+(run|check))$/;
const PROSE_PLACES = /^(steps\/[^/]+\/)+(stdin|prompt|approve|ask|env\/[^/]+)$/;

const NO_BREAK_SPACE = 'This line has a no-break space, which is no space to YAML. Use a plain one.';
const QUOTE_IT = 'Put the value in quotes if it holds `: `, `#` or `${{ }}`, or starts with a symbol.';
const EXPLANATIONS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab, which YAML does not allow. Use spaces.',
  MULTIPLE_DOCS: 'A file holds one document. Remove this `---`, or move the rest to another file.',
  TAG_RESOLVE_FAILED: 'YAML reads a leading `!` as a tag. Put the value in quotes.',
  RESOURCE_EXHAUSTION: `Values are nested more than ${MAX_JSON_DEPTH} deep. Flatten them.`,
};

export class YamlFile {
  readonly value: Json;
  readonly #file: string;
  readonly #text: string;
  readonly #document: Document;
  readonly #targets = new Map<Alias, Node | undefined>();
  /** The aliases being expanded, outermost first. */
  readonly #expanding: Alias[] = [];
  #aliasedValues = 0;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#text = text;
    this.#document = parseDocument(text, {
      schema: 'core',
      uniqueKeys: false,
      prettyErrors: false,
      resolveKnownTags: false,
    });
    // Errors after the first mostly follow from it.
    const [fault] = [...this.#document.errors, ...this.#document.warnings].sort(
      (a, b) => a.pos[0] - b.pos[0],
    );
    if (fault) this.#refuse(fault.pos[0], explain(fault, text));
    if (text.includes('*')) this.#findTargets();
    this.value = this.#convert(this.#document.contents, []);
  }

  /** The place of the last key of `path` that is written in the file. */
  positionOf(path: Path): { line: number; column: number } {
    let node: unknown = this.#document.contents;
    let offset = offsetOf(node) ?? 0;
    for (const key of path) {
      const parent = this.#follow(node);
      const pair = isMap(parent) ? this.#findPair(parent, String(key)) : undefined;
      node = isSeq(parent) ? parent.items[Number(key)] : pair?.value;
      offset = offsetOf(pair?.key ?? node) ?? offset;
    }
    return positionIn(this.#text, offset);
  }

  #findPair(map: YAMLMap, key: string): Pair | undefined {
    const written = map.items.find((pair) => isScalar(pair.key) && pair.key.source === key);
    if (written) return written;
    return map.items
      .filter(isMerge)
      .flatMap((pair) => this.#mergedNodes(pair))
      .map((node) => this.#follow(node))
      .filter((node) => isMap(node))
      .map((source) => this.#findPair(source, key))
      .find(Boolean);
  }

  #findTargets(): void {
    const anchors = new Map<string, Node>();
    visit(this.#document, {
      Node: (_key, node) => {
        if (isAlias(node)) this.#targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  #follow(node: unknown): unknown {
    return isAlias(node) ? this.#targets.get(node) : node;
  }

  #mergedNodes(merge: Pair): unknown[] {
    return isSeq(merge.value) ? merge.value.items : [merge.value];
  }

  #convert(node: unknown, path: Path): Json {
    if (path.length > MAX_JSON_DEPTH) this.#refuse(offsetOf(node), EXPLANATIONS.RESOURCE_EXHAUSTION!);
    if (this.#expanding.length > 0 && ++this.#aliasedValues > MAX_ALIASED_VALUES) {
      const message = `Aliases stand for more than ${formatBound(MAX_ALIASED_VALUES)} values. Use \`each\` in place of repeated steps.`;
      this.#refuse(offsetOf(this.#expanding[0]), message);
    }
    if (isAlias(node)) return this.#expand(node, path);
    if (isMap(node)) return this.#convertMap(node, path);
    if (isSeq(node)) return node.items.map((item, index) => this.#convert(item, [...path, index]));
    return isScalar(node) ? this.#convertScalar(node, path) : null;
  }

  #expand(alias: Alias, path: Path): Json {
    const target = this.#targets.get(alias);
    const name = quote(`*${alias.source}`);
    if (!target)
      this.#refuse(
        offsetOf(alias),
        `The alias ${name} has no anchor above it. Add one, or put the value in quotes.`,
      );
    if (this.#expanding.includes(alias) || this.#expanding.length > MAX_JSON_DEPTH) {
      this.#refuse(
        offsetOf(alias),
        `The alias ${name} leads back to itself, or through too many others. Write the value out.`,
      );
    }
    this.#expanding.push(alias);
    const value = this.#convert(target, path);
    this.#expanding.pop();
    return value;
  }

  #convertMap(map: YAMLMap, path: Path): Json {
    const members = new Map<string, Json>();
    const written = new Set<string>();
    for (const [index, pair] of map.items.entries()) {
      if (isMerge(pair)) {
        for (const node of this.#mergedNodes(pair)) this.#merge(node, members, path);
        continue;
      }
      const key = this.#keyOf(pair, map);
      const slip = map.flow && pair.value === null && slipInBraces(key, map.items[index - 1]);
      if (slip) this.#refuse(offsetOf(pair.key), slip);
      if (written.has(key))
        this.#refuse(offsetOf(pair.key), `The key ${quote(key)} is written twice. Remove or rename one.`);
      written.add(key);
      members.set(key, this.#convert(pair.value, [...path, key]));
    }
    return Object.fromEntries(members);
  }

  #merge(node: unknown, members: Map<string, Json>, path: Path): void {
    const merged = this.#convert(node, path);
    if (!isMap(this.#follow(node)))
      this.#refuse(offsetOf(node), '`<<` merges maps only. Give it the alias of a map.');
    for (const [key, value] of Object.entries(merged as Record<string, Json>)) {
      if (!members.has(key)) members.set(key, value);
    }
  }

  #keyOf(pair: Pair, map: YAMLMap): string {
    const key = this.#follow(pair.key);
    if (isScalar(key) && key.type === 'PLAIN' && key.source?.includes('\u00A0'))
      this.#refuse(offsetOf(key), NO_BREAK_SPACE);
    if (isScalar(key)) return key.source ?? '';
    return this.#refuse(
      offsetOf(pair.key ?? map),
      'A key must be plain text. If this is an expression, write it as "${{ }}", in quotes.',
    );
  }

  #convertScalar(scalar: Scalar, path: Path): Json {
    const value = scalar.value as string | number | boolean | null;
    const source = scalar.source ?? '';
    // YAML would drop the mark from `! grep word`, and so turn its meaning around.
    if (scalar.tag === '!') this.#refuse(offsetOf(scalar), EXPLANATIONS.TAG_RESOLVE_FAILED!);
    if (scalar.type === 'PLAIN' && source !== '') this.#checkPlain(scalar, path.join('/'));
    if (typeof value === 'string' || (value === null ? source !== '' : String(value) === source))
      return value;
    if (TEXT_PLACES.test(path.join('/'))) return source;
    if (typeof value === 'number' && /^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value)) {
      this.#refuse(
        offsetOf(scalar),
        `The number ${quote(source)} has too many digits to be kept exactly. Put it in quotes.`,
      );
    }
    return value;
  }

  #checkPlain(scalar: Scalar, place: string): void {
    const isCommand = COMMAND_PLACES.test(place);
    const slip = (isCommand || PROSE_PLACES.test(place)) && slipInPlain(scalar, this.#text, isCommand);
    if (slip) this.#refuse(offsetOf(scalar), slip);
  }

  #refuse(offset: number | undefined, message: string): never {
    throw new WorkflowError([
      { file: this.#file, path: [], message, ...positionIn(this.#text, offset ?? 0) },
    ]);
  }
}

function explain(fault: YAMLError, text: string): string {
  const line = text.split('\n')[positionIn(text, fault.pos[0]).line - 1] ?? '';
  // Both come with text that was pasted from a web page.
  if (line.includes('\u00A0')) return NO_BREAK_SPACE;
  if (line.startsWith('```')) return 'This is a Markdown fence, not YAML. Remove it and the closing one.';
  const general = `This is not valid YAML: ${fault.message}. Check the indentation and brackets. ${QUOTE_IT}`;
  return EXPLANATIONS[fault.code] ?? general;
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

function offsetOf(node: unknown): number | undefined {
  return (node as Node | null | undefined)?.range?.[0];
}
