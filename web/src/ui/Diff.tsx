import { Button, Stack, Text, UnstyledButton } from '@mantine/core';
import { IconChevronRight } from '@tabler/icons-react';
import { memo, useMemo, useState, type ReactNode } from 'react';
import classes from './Diff.module.css';
import { count } from './format.ts';
import { parseDiff, type DiffFile, type DiffLine } from './parse-diff.ts';
import { Visible } from './Visible.tsx';

const LINES_OPEN_AT_FIRST = 1500;
const LINES_AT_A_TIME = 500;
const FILES_AT_A_TIME = 100;
const LINE_LENGTH_AT_FIRST = 2000;
const SIGNS = { added: '+', removed: '−', context: '', note: '' };

const Line = memo(function Line({ line }: { line: DiffLine }): ReactNode {
  const [shown, setShown] = useState(LINE_LENGTH_AT_FIRST);
  return (
    <div className={classes.line} data-kind={line.kind}>
      <span className={classes.number}>{line.before}</span>
      <span className={classes.number}>{line.after}</span>
      <span className={classes.sign}>{SIGNS[line.kind]}</span>
      <span className={classes.text}>
        <Visible>{line.text.slice(0, shown)}</Visible>
        {line.text.length > shown && (
          <Button variant="default" size="compact-xs" ml="xs" onClick={() => setShown(shown * 4)}>
            Show more of this line
          </Button>
        )}
      </span>
    </div>
  );
});

function Tally({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className={classes.tally}>
      <span data-tone="green">+{added.toLocaleString()}</span>{' '}
      <span data-tone="red">−{removed.toLocaleString()}</span>
    </span>
  );
}

function File({ file, startsOpen }: { file: DiffFile; startsOpen: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const [shown, setShown] = useState(LINES_AT_A_TIME);
  return (
    <div className={classes.file}>
      <UnstyledButton className={classes.heading} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <IconChevronRight size={14} />
        <span className={classes.name}>
          <Visible>{file.name}</Visible>
        </span>
        <Tally {...file} />
      </UnstyledButton>
      {isOpen && file.lines.slice(0, shown).map((line, index) => <Line key={index} line={line} />)}
      {isOpen && file.lines.length > shown && (
        <Button
          variant="subtle"
          size="xs"
          fullWidth
          radius={0}
          onClick={() => setShown(shown + LINES_AT_A_TIME * 2)}
        >
          Show more ({count(file.lines.length - shown, 'line')} left)
        </Button>
      )}
    </div>
  );
}

function openAtFirst(files: DiffFile[]): boolean[] {
  let lines = 0;
  return files.map((file) => (lines += Math.min(file.lines.length, LINES_AT_A_TIME)) <= LINES_OPEN_AT_FIRST);
}

/** A unified diff, by file. `untitled` names one that is not git's. */
export const Diff = memo(function Diff({
  diff,
  untitled = 'Changes',
}: {
  diff: string;
  untitled?: string;
}): ReactNode {
  const files = useMemo(() => parseDiff(diff, untitled), [diff, untitled]);
  const [shown, setShown] = useState(FILES_AT_A_TIME);
  const open = openAtFirst(files);
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <Stack gap="xs">
      {files.length !== 1 && (
        <Text size="sm" c="dimmed">
          {files.length === 0 ? (
            'No files changed.'
          ) : (
            <>
              {count(files.length, 'file')} <Tally added={total('added')} removed={total('removed')} />
            </>
          )}
        </Text>
      )}
      {files.slice(0, shown).map((file, index) => (
        <File key={`${index} ${file.name}`} file={file} startsOpen={open[index]!} />
      ))}
      {files.length > shown && (
        <Button variant="default" size="xs" onClick={() => setShown(shown + FILES_AT_A_TIME * 2)}>
          Show more ({count(files.length - shown, 'file')} left)
        </Button>
      )}
    </Stack>
  );
});
