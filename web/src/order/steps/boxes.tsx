import { ActionIcon } from '@mantine/core';
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { StepLine } from '../../../../src/protocol/insights.ts';
import { BoxTitle, TITLE_HEIGHT } from '../../graph/BoxTitle.tsx';
import type { Box } from '../../graph/Graph.tsx';
import { idOf } from '../../graph/plan.ts';
import { count, money, sentenceCase } from '../../ui/format.ts';
import { STEP_TONES } from '../../ui/State.tsx';
import { Duration } from '../Duration.tsx';
import { kindName } from '../kinds.ts';
import { stepLink } from '../place.ts';
import { Picker, PICKER_HEIGHT, pickerWidth, Tally, TALLY_HEIGHT } from './Members.tsx';
import type { Outlined } from './outline.ts';
import { StatusIcon } from './StatusIcon.tsx';
import classes from './Steps.module.css';

export interface Reader {
  workOrderId: string;
  selected: string | undefined;
  unfold: (path: string, unfolded: boolean) => void;
  pick: (path: string, index: number) => void;
}

function noteOf({ line, written, member }: Outlined): string {
  const kind = kindName(written.kind);
  if (!line) return `Not reached · ${kind}`;
  const { status, activity, attempts } = line;
  const item = member?.lines[member.index - member.first]?.label;
  const said =
    activity ??
    [item ? `Item: ${item}` : kind, attempts > 1 && count(attempts, 'attempt')].filter(Boolean).join(' · ');
  return `${sentenceCase(status)} · ${said}`;
}

export function Figures({ line }: { line: StepLine }): ReactNode {
  return (
    <>
      {line.cost !== '0' && money(line.cost)}
      {line.cost !== '0' && line.startedAt !== undefined && ' · '}
      <Duration {...line} />
    </>
  );
}

function Face({ step, reader }: { step: Outlined; reader: Reader }): ReactNode {
  const { path, line, written, inside, member } = step;
  const status = line?.status ?? 'pending';
  const isSelected = reader.selected === path;
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isSelected) link.current!.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [isSelected]);
  return (
    <>
      <div className={classes.top}>
        <Link
          ref={link}
          to={stepLink(reader.workOrderId, path)}
          className={classes.link}
          aria-label={`${path}: ${noteOf(step)}`}
          aria-current={isSelected || undefined}
        >
          <BoxTitle
            icon={<StatusIcon status={status} />}
            name={written.id}
            note={noteOf(step)}
            aside={line && <Figures line={line} />}
          />
        </Link>
        {step.canUnfold && (
          <ActionIcon
            variant="subtle"
            color="gray"
            size={26}
            mr={6}
            aria-label={`Steps in ${path}`}
            aria-expanded={inside !== undefined}
            onClick={() => reader.unfold(path, !inside)}
          >
            {inside ? <IconChevronDown size={16} /> : <IconChevronRight size={16} />}
          </ActionIcon>
        )}
      </div>
      {isTallied(step) && <Tally members={line!.members!} />}
      {member && <Picker step={step} onPick={(index) => reader.pick(path, index)} />}
    </>
  );
}

/** A loop need not reach its last pass, so it has no whole to show shares of. */
const isTallied = ({ line, written }: Outlined): boolean =>
  written.kind !== 'loop' && Boolean(line?.members?.tally.length);

export function boxOf(step: Outlined, reader: Reader): Box {
  const { written, line, member, inside = [] } = step;
  const status = line?.status ?? 'pending';
  const isLively = ['running', 'waiting', 'held', 'failed'].includes(status) && inside.length === 0;
  return {
    id: written.id,
    needs: written.needs.map(idOf),
    height: TITLE_HEIGHT + (isTallied(step) ? TALLY_HEIGHT : 0) + (member ? PICKER_HEIGHT : 0),
    minWidth: step.canUnfold ? Math.max(264, member ? pickerWidth(member) : 0) : undefined,
    tone: STEP_TONES[status],
    look: isLively ? 'strong' : ['pending', 'stale', 'skipped'].includes(status) ? 'faint' : undefined,
    selected: reader.selected === step.path,
    face: <Face step={step} reader={reader} />,
    inside: inside.map((inner) => boxOf(inner, reader)),
  };
}
