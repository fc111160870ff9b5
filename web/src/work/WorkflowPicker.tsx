import { Autocomplete, Chip, Group, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { Problem } from '../ui/Notice.tsx';
import { Visible } from '../ui/Visible.tsx';

export interface Picked {
  cwd: string;
  file: string;
}

export const TYPING_MS = 300;

interface WorkflowPickerProps {
  picked: Picked;
  folders: string[];
  onChange: (picked: Picked) => void;
}

export function WorkflowPicker({ picked, folders, onChange }: WorkflowPickerProps): ReactNode {
  const [cwd] = useDebouncedValue(picked.cwd, TYPING_MS);
  const known = useApi({ type: 'workflows', cwd }, { enabled: cwd !== '' });
  const pick = (file: string): void => onChange({ ...picked, file });
  return (
    <>
      <Autocomplete
        label="Folder"
        description="Where it runs, on the coordinator's machine"
        placeholder="/path/to/repository"
        data={folders}
        value={picked.cwd}
        onChange={(folder) => onChange({ ...picked, cwd: folder })}
      />
      <Problem error={known.error} />
      <TextInput
        label="Workflow"
        placeholder="A name, or the path of a file"
        value={picked.file}
        onChange={({ target }) => pick(target.value)}
      />
      {known.data && (
        <Chip.Group value={picked.file} onChange={pick}>
          <Group gap={6} mt={-6} role="radiogroup" aria-label="Known here">
            {known.data.workflows.map(({ name }) => (
              <Chip key={name} value={name} name="workflow" size="xs" variant="light">
                <Visible>{name}</Visible>
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
    </>
  );
}
