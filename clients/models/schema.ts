// The part of openapi.json that clients use, in the shape that model generators do best with.

import { readFileSync } from 'node:fs';

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  const?: unknown;
  enum?: string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

interface Variant {
  /** Its `type` on the wire. */
  tag: string;
  name: string;
}

export interface Models {
  /** Every object and enumeration has a name here. `{}` is any JSON. */
  definitions: Record<string, Schema>;
  commands: Variant[];
  queries: (Variant & { result: string; paged: boolean })[];
}

/** What is named first gives its name to the parts that others share. */
const ROOTS = 'Schedule WorkOrderView CommandResult Proof Challenge Capabilities Activity ErrorBody'.split(
  ' ',
);
const SECRET_FIELD = /^(passphrase|newPassphrase|session|secret|token|credentials)$/;

export const nameOf = ({ $ref }: Schema): string | undefined => $ref?.split('/').at(-1);
export const reference = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
export const isAnyJson = (schema: Schema): boolean => Object.keys(schema).length === 0;
export const capitalized = (word: string): string =>
  word.replaceAll(/(?:^|\.)(.)/g, (_, first: string) => first.toUpperCase());

/** `secret` stands for a string that must not be printed. Lengths and patterns are left to the server. */
export function readModels(secret: Schema): Models {
  const document = readFileSync(new URL('../../openapi.json', import.meta.url), 'utf8');
  const { schemas } = (JSON.parse(document) as { components: { schemas: Record<string, Schema> } })
    .components;
  const definitions: Record<string, Schema> = {};
  const parts = new Map<string, string>();

  function define(name: string, schema: Schema): Schema {
    if (definitions[name]) throw new Error(`Two models would be named ${name}.`);
    const owner = name.replace(/View$/, '');
    const fields = Object.entries(schema.properties ?? {}).map(([field, value]) => {
      const part = owner + capitalized(value.items ? field.replace(/s$/, '') : field);
      return [field, simplify(value, part in schemas ? `${part}Detail` : part, field)] as const;
    });
    definitions[name] = schema.enum
      ? { type: 'string', enum: schema.enum }
      : { type: 'object', properties: Object.fromEntries(fields), required: schema.required ?? [] };
    return reference(name);
  }

  function component(name: string): Schema {
    if (name === 'Json') return {};
    const schema = schemas[name]!;
    if (!schema.properties && !schema.enum) return simplify(schema, name, '');
    return definitions[name] ? reference(name) : define(name, schema);
  }

  function simplify(schema: Schema, name: string, field: string): Schema {
    const { type, items, additionalProperties: values } = schema;
    const options = schema.anyOf ?? schema.oneOf;
    if (schema.$ref) return component(nameOf(schema)!);
    if (options) {
      const named = (option: Schema): string => name + capitalized(option.required?.[0] ?? '');
      return { anyOf: options.map((option) => simplify(option, named(option), field)) };
    }
    if (schema.properties || schema.enum) {
      const shape = field + JSON.stringify(schema);
      if (!parts.has(shape)) parts.set(shape, nameOf(define(name, schema))!);
      return reference(parts.get(shape)!);
    }
    // A list of credentials holds their names.
    if (items) return { type, items: simplify(items, name, '') };
    if (typeof values === 'object') return { type, additionalProperties: simplify(values, name, field) };
    if (type === 'string' && SECRET_FIELD.test(field)) return secret;
    if (schema.const !== undefined) return { type, const: schema.const };
    return type ? { type } : {};
  }

  const variants = (union: string): Variant[] =>
    schemas[union]!.oneOf!.map((option) => {
      const name = nameOf(component(nameOf(option)!))!;
      return { name, tag: schemas[name]!.properties!.type!.const as string };
    });

  for (const root of ROOTS) component(root);
  const commands = variants('Command');
  const queries = variants('Query').map((query) => {
    const result = nameOf(component(nameOf(schemas.QueryResults!.properties![query.tag]!)!))!;
    const paged =
      'cursor' in schemas[query.name]!.properties! && 'nextCursor' in schemas[result]!.properties!;
    return { ...query, result, paged };
  });
  return { definitions, commands, queries };
}
