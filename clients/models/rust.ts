// Structs from typify, and the lists from which the crate's macros make the unions.

import { capitalized, isAnyJson, nameOf, readModels, reference, type Schema } from './schema.ts';
import { NOTICE, pipe } from './tools.ts';

/** Typify's spelling of things, and a plainer one. */
const EDITS: [RegExp, string][] = [
  // Its doc comments only repeat the schema.
  [/# \[doc = r?"(?:[^"\\]|\\.)*"\]/g, ''],
  [/:: ?std ?:: ?(?:string|option|vec|result|convert|default) ?:: ?/g, ''],
  [/:: (?:serde|serde_json|indexmap) :: (Serialize|Deserialize|Value|Map|IndexMap)\b/g, '$1'],
  [/# \[serde \((.*?)\)\]/g, '#[serde($1)]'],
  [/ , /g, ', '],
  // Serde would read a null there as an absent value.
  [/\)\] (pub \w+ : Option < Value >)/g, ', deserialize_with = "present")] $1'],
];

export function rustFiles(): Record<string, string> {
  const { definitions, commands, queries } = readModels(reference('Secret'));
  const variants = [...commands, ...queries];
  for (const { name } of variants) {
    const schema = definitions[name]!;
    delete schema.properties!.type;
    schema.required = schema.required!.filter((field) => field !== 'type');
    // Otherwise typify makes a map of it.
    if (Object.keys(schema.properties!).length === 0) schema.additionalProperties = false;
  }
  for (const { properties = {}, required = [] } of Object.values(definitions)) {
    for (const [field, schema] of Object.entries(properties)) {
      // Otherwise typify takes an empty list or map for an absent one.
      const isCollection = schema.type === 'array' || schema.type === 'object';
      if (isCollection && !required.includes(field)) schema.type = [schema.type as string, 'null'];
    }
  }

  const hasDefault = (schema: Schema): boolean => {
    const { enum: words, anyOf, properties, required = [] } = definitions[nameOf(schema) ?? ''] ?? schema;
    return (
      isAnyJson(schema) || (!words && !anyOf && required.every((field) => hasDefault(properties![field]!)))
    );
  };
  // Typify gives a default by itself where no field is required.
  const defaults = Object.entries(definitions)
    .filter(([, schema]) => schema.required?.length && hasDefault(schema))
    .map(([name]) => name);

  const schema = { definitions: { ...definitions, Secret: { type: 'string' } } };
  const generator = ['cargo', 'run', '--quiet', '--locked', '--package', 'generator'];
  const tokens = pipe('rust', generator, JSON.stringify({ schema, defaults }));
  const structs = EDITS.reduce((text, [pattern, plain]) => text.replaceAll(pattern, plain), tokens);

  const line = ({ tag, name }: { tag: string; name: string }): string =>
    `"${tag}" ${capitalized(tag)}(${name})`;
  const list = (macro: string, lines: string[]): string => `${macro}! {\n    ${lines.join(',\n    ')},\n}\n`;
  const answered = queries.map((query) => `${line(query)} -> ${query.result}${query.paged ? ': Paged' : ''}`);
  return {
    'rust/src/models/structs.rs': pipe(
      'rust',
      ['rustfmt', '--edition', '2024'],
      `// ${NOTICE}\n\n${structs}`,
    ),
    'rust/src/models/commands.rs': `// ${NOTICE}\n\n${list('commands', commands.map(line))}`,
    'rust/src/models/queries.rs': `// ${NOTICE}\n\n${list('queries', answered)}`,
  };
}
