// Generates the JSON Schema of the workflow file. `npm run generate` writes it to workflow.schema.json.

import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { anyStep, EXTENSION_PREFIX, STEP_SCHEMAS, workflowSchema } from '../src/workflow/compiler/format.ts';

export const SCHEMA_FILE = new URL('../workflow.schema.json', import.meta.url);

function convert(schema: z.ZodType): object {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    // Editors support this draft best.
    target: 'draft-07',
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema === anyStep) jsonSchema.$ref = '#/definitions/step';
    },
  });
  return converted;
}

export function workflowJsonSchema(): object {
  const kinds = Object.entries(STEP_SCHEMAS);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Praxis workflow',
    ...convert(workflowSchema),
    patternProperties: { [`^${EXTENSION_PREFIX}`]: { description: 'Ignored: a place for YAML anchors.' } },
    definitions: {
      step: { anyOf: kinds.map(([kind]) => ({ $ref: `#/definitions/${kind}` })) },
      ...Object.fromEntries(kinds.map(([kind, schema]) => [kind, convert(schema)])),
    },
  };
}

if (import.meta.main) writeFileSync(SCHEMA_FILE, `${JSON.stringify(workflowJsonSchema(), null, 2)}\n`);
