import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { textOf } from '../ui/format.ts';
import { Visible } from '../ui/Visible.tsx';
import { choicesOf, keyword, textIn, type Field, type Typed } from './schema-values.ts';

interface FieldProps {
  field: Field;
  value: string;
  onChange: (text: string) => void;
}

function SchemaField({
  field: { name, schema, isRequired, initial },
  value,
  onChange,
}: FieldProps): ReactNode {
  const [type, about] = [keyword(schema, 'type'), keyword(schema, 'description')];
  const props = {
    label: <Visible>{name}</Visible>,
    description: typeof about === 'string' && <Visible>{about}</Visible>,
    required: isRequired,
    value,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  const choices = choicesOf(schema)?.map((choice) => ({
    value: JSON.stringify(choice),
    label: typeof choice === 'boolean' ? (choice ? 'Yes' : 'No') : textOf(choice),
  }));
  if (choices)
    return (
      <NativeSelect
        {...props}
        data={initial === undefined ? [{ value: '', label: 'Choose…' }, ...choices] : choices}
      />
    );
  if (type === 'integer' || type === 'number')
    return (
      <TextInput
        {...props}
        inputMode="decimal"
        placeholder={type === 'integer' ? 'A whole number' : 'A number'}
      />
    );
  const example =
    type === 'array'
      ? 'A JSON list, such as ["a", "b"]'
      : type === 'object'
        ? 'A JSON object, such as {"key": "value"}'
        : undefined;
  return (
    <Textarea
      {...props}
      autosize
      maxRows={14}
      placeholder={example}
      classNames={{ input: example && 'mono' }}
    />
  );
}

interface SchemaFieldsProps {
  fields: Field[];
  typed: Typed;
  onChange: (typed: Typed) => void;
}

export function SchemaFields({ fields, typed, onChange }: SchemaFieldsProps): ReactNode {
  return fields.map((field) => (
    <SchemaField
      key={field.name}
      field={field}
      value={textIn(field, typed)}
      onChange={(text) => onChange(new Map(typed).set(field.name, text))}
    />
  ));
}
