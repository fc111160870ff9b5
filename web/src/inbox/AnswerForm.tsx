import { Paper } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { isMap } from '../../../src/workflow/json.ts';
import type { Json } from '../../../src/workflow/vocabulary.ts';
import { ReviewState } from '../decide/ReviewState.tsx';
import { Form } from '../forms/Form.tsx';
import { fieldsOf, keyword, valuesIn, type Field, type Typed } from '../forms/schema-values.ts';
import { SchemaFields } from '../forms/SchemaFields.tsx';
import type { GateFormProps } from './Verdict.tsx';

const WHOLE = 'Your answer';

function propertiesOf(schema: Json | undefined): Field[] | undefined {
  const [properties, required] = [keyword(schema, 'properties'), keyword(schema, 'required')];
  return isMap(properties)
    ? fieldsOf(properties, (name) => Array.isArray(required) && required.includes(name))
    : undefined;
}

/** A field for each property of the answer's schema, or else one for the whole answer. */
export function AnswerForm({ target, material: { schema }, review, submit }: GateFormProps): ReactNode {
  const [typed, setTyped] = useState<Typed>(new Map());
  const properties = propertiesOf(schema);
  const fields = properties ?? fieldsOf({ [WHOLE]: schema ?? { type: 'string' } });
  const answer = async (): Promise<void> => {
    const values = valuesIn(fields, typed);
    await submit({ type: 'answer', ...target, value: properties ? values : (values[WHOLE] ?? null) });
  };
  return (
    <Paper withBorder p="lg">
      <Form submit="Send the answer" disabled={!review.canDecide} onSubmit={answer}>
        <SchemaFields fields={fields} typed={typed} onChange={setTyped} />
        <ReviewState review={review} />
      </Form>
    </Paper>
  );
}
