import { readFileSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';

interface Operation {
  operationId: string;
  responses: Record<string, { content?: Record<string, { schema?: object }> }>;
}

export const OPENAPI_FILE = new URL('../../openapi.json', import.meta.url);
const openApi = JSON.parse(readFileSync(OPENAPI_FILE, 'utf8'));
const validators = new Map<string, Validator>();

/** Where a value departs from a schema of openapi.json, such as `{ $ref }`. */
function departures(schema: object, value: unknown): string[] {
  const key = JSON.stringify(schema);
  const whole = { ...schema, components: openApi.components };
  if (!validators.has(key)) validators.set(key, new Validator(whole, '2020-12'));
  return validators
    .get(key)!
    .validate(value)
    .errors.map(({ instanceLocation, error }) => `${instanceLocation} ${error}`);
}

/** Of an answer, from what openapi.json says of its operation; for a query, of that query's type. */
export function misfits(operationId: string, status: number, answer: unknown, queryType?: string): string[] {
  const { responses } = Object.values<Record<string, Operation>>(openApi.paths)
    .flatMap((methods) => Object.values(methods))
    .find((operation) => operation.operationId === operationId)!;
  if (status === 200 && queryType)
    return departures(openApi.components.schemas.QueryResults.properties[queryType], answer);
  const [{ schema } = {}] = Object.values((responses[status] ?? responses.default).content ?? {});
  return schema && answer !== undefined ? departures(schema, answer) : [];
}
