// The OpenAPI document, from the schemas that the server itself checks messages with.

import { z } from 'zod';
import * as commands from './commands.ts';
import { ERRORS } from './errors.ts';
import * as identity from './identity.ts';
import * as insights from './insights.ts';
import * as probe from './probe.ts';
import { query, queryResults } from './queries.ts';
import { ROUTES, type Route } from './routes.ts';
import { json } from './values.ts';
import { API_PATH, PROTOCOL, SCHEMA_VERSION } from './version.ts';
import * as views from './views.ts';

const COMPONENTS = '#/components/schemas/';

const capitalized = (name: string): string =>
  name.replaceAll(/(?:^|\.)(.)/g, (_, first: string) => first.toUpperCase());

function namedSchemas(): z.core.$ZodRegistry<{ id: string }> {
  const registry = z.registry<{ id: string }>();
  const name = (schema: z.ZodType, id: string): unknown =>
    registry.has(schema) || registry.add(schema, { id: capitalized(id) });
  for (const [id, schema] of Object.entries({
    json,
    query,
    ...commands,
    ...identity,
    ...probe,
    ...views,
    ...insights,
  }))
    if (schema instanceof z.ZodType) name(schema, id);
  const unions = {
    Command: commands.command,
    Query: query,
    Credential: identity.credential,
    AttemptRequest: identity.attemptRequest,
  };
  for (const [suffix, { options }] of Object.entries(unions))
    for (const option of options) name(option, option.shape.type.value + suffix);
  for (const [type, result] of Object.entries(queryResults)) name(result, `${type}Result`);
  name(z.strictObject(queryResults), 'QueryResults');
  for (const [id, { gives }] of Object.entries<Route>(ROUTES))
    if (typeof gives !== 'string') name(gives, `${id}Response`);
  return registry;
}

function operation(operationId: string, route: Route, refer: (schema: z.ZodType) => object): object {
  const { path, summary, open, search = {}, takes, gives, streams } = route;
  const carrying = (schema: z.ZodType, type = 'application/json'): object => ({
    [type]: { schema: refer(schema) },
  });
  const schema = { type: 'string' };
  const success =
    gives === 'redirect'
      ? { 303: { description: 'See the Location header' } }
      : gives === 'bytes'
        ? { 200: { description: 'The bytes', content: { 'application/octet-stream': {} } } }
        : { 200: { description: 'Done', content: carrying(gives, streams && 'text/event-stream') } };
  return {
    operationId,
    summary,
    security: open && [],
    parameters: [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema })),
      ...Object.entries(search).map(([name, description]) => ({ name, in: 'query', description, schema })),
    ],
    requestBody: takes && { required: true, content: carrying(takes) },
    responses: { ...success, default: { description: 'Refused', content: carrying(views.errorBody) } },
  };
}

export function openApiDocument(): object {
  const registry = namedSchemas();
  const { schemas } = z.toJSONSchema(registry, { uri: (id) => COMPONENTS + id });
  for (const schema of Object.values(schemas)) {
    delete schema.$schema;
    delete schema.$id;
  }
  const refer = (schema: z.ZodType): object => ({ $ref: COMPONENTS + registry.get(schema)!.id });
  const paths: Record<string, Record<string, object>> = {};
  for (const [id, route] of Object.entries<Route>(ROUTES))
    (paths[route.path] ??= {})[route.method] = operation(id, route, refer);
  return {
    openapi: '3.1.0',
    info: { title: 'Praxis', version: SCHEMA_VERSION, description: `The protocol ${PROTOCOL}.` },
    servers: [{ url: API_PATH }],
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, schemas },
    'x-errors': ERRORS,
  };
}
