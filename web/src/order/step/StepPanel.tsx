import { ActionIcon, Anchor, Group, Paper, Stack, Tabs, Title } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { hasCode } from '../../../../src/protocol/errors.ts';
import type { InsightResults } from '../../../../src/protocol/insights.ts';
import type { StepView, WorkOrderView } from '../../../../src/protocol/views.ts';
import { useApi } from '../../api/queries.ts';
import { StepDecisions } from '../../decide/menus.tsx';
import { idOf } from '../../graph/plan.ts';
import { count, money, sentenceCase, textOf, workPath } from '../../ui/format.ts';
import { Loaded } from '../../ui/Loaded.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { StepState, Tag } from '../../ui/State.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { Steering } from '../Controls.tsx';
import { Duration } from '../Duration.tsx';
import { Facts } from '../Facts.tsx';
import { kindName } from '../kinds.ts';
import { useParameter } from '../place.ts';
import { Attempts, Log } from './Attempts.tsx';
import { Inside } from './Inside.tsx';
import { None } from './parts.tsx';
import { Artifacts, Handoffs, Output } from './results.tsx';
import classes from './StepPanel.module.css';

const HOLDS_STEPS = ['branch', 'loop', 'each', 'workflow', 'schedule'];
const RUNS_NOTHING = ['approve', 'accept', 'ask', 'wait'];
const ITEM_CHARACTERS = 300;

type View = [value: string, name: string, content: ReactNode];

function viewsOf(workOrderId: string, path: string, { step, members }: InsightResults['step']): View[] {
  const of = { workOrderId, step: path };
  const logName = step?.kind === 'agent' ? 'Transcript' : 'Log';
  const log: View = ['log', logName, <Log key="log" {...of} label={logName} />];
  const attempts: View = ['attempts', 'Attempts', <Attempts key="attempts" {...of} />];
  // An earlier run or plan may have had it.
  if (!step) return [attempts, log];
  const holdsSteps = HOLDS_STEPS.includes(step.kind);
  const output: View = ['output', 'Output', <Output key="output" step={step} holdsSteps={holdsSteps} />];
  const handoffs: View = [
    'handoffs',
    'Handoffs',
    <Handoffs key="handoffs" workOrderId={workOrderId} step={step} />,
  ];
  if (RUNS_NOTHING.includes(step.kind)) return [output, handoffs];
  if (holdsSteps)
    return [
      ['inside', 'Inside', <Inside key="inside" {...of} members={members} />],
      output,
      handoffs,
      attempts,
    ];
  const files = step.artifacts?.length;
  return [
    log,
    output,
    ['artifacts', files ? `Artifacts ${files}` : 'Artifacts', <Artifacts key="artifacts" step={step} />],
    handoffs,
    attempts,
  ];
}

function About({ workOrderId, step }: { workOrderId: string; step: StepView }): ReactNode {
  const { path, kind, cost, attempts, startedAt, exitCode, item, branch, childWorkOrderId: child } = step;
  return (
    <Facts
      of={{
        [kindName(kind)]: (
          <>
            {startedAt === undefined ? 'Not started' : <Duration {...step} />}
            {cost !== '0' && ` · ${money(cost)}`}
            {attempts > 0 && ` · ${count(attempts, 'attempt')}`}
            {exitCode !== undefined && ` · exit code ${exitCode}`}
          </>
        ),
        Now: step.activity,
        Item: item !== undefined && textOf(item).slice(0, ITEM_CHARACTERS),
        'Reused from': step.reusedFrom,
        'Own branch': branch && (
          <Anchor
            component={Link}
            to={`${workPath(workOrderId)}/diff?step=${encodeURIComponent(path)}`}
            inherit
          >
            <Visible>{branch}</Visible>
          </Anchor>
        ),
        'Work order': child && (
          <Anchor component={Link} to={workPath(child)} inherit>
            {child}
          </Anchor>
        ),
      }}
    />
  );
}

function Body({
  order,
  path,
  found,
}: {
  order: WorkOrderView;
  path: string;
  found: InsightResults['step'];
}): ReactNode {
  const { workOrderId } = order;
  const { step, paused } = found;
  const [asked, setView] = useParameter('view');
  const views = viewsOf(workOrderId, path, found);
  const [value, , content] = views.find(([name]) => name === asked) ?? views[0]!;
  const isSteerable = step && step.endedAt === undefined && !idOf(path).startsWith('@');
  return (
    <>
      {step ? (
        <About workOrderId={workOrderId} step={step} />
      ) : (
        <None>The current run has not reached a step of this name.</None>
      )}
      {step?.error && (
        <Notice
          tone={step.error.kind === 'canceled' ? 'gray' : 'red'}
          title={step.error.kind === 'exit' ? undefined : sentenceCase(step.error.kind)}
        >
          <Visible>{step.error.message}</Visible>
        </Notice>
      )}
      {isSteerable && (
        <Group gap="xs">
          <Steering workOrderId={workOrderId} step={path} paused={paused} />
          <StepDecisions order={order} step={step} />
        </Group>
      )}
      <Tabs value={value} onChange={setView} classNames={{ tab: classes.tab }}>
        <Tabs.List mb="sm">
          {views.map(([name, label]) => (
            <Tabs.Tab key={name} value={name}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={value}>{content}</Tabs.Panel>
      </Tabs>
    </>
  );
}

export function StepPanel({ order, path }: { order: WorkOrderView; path: string }): ReactNode {
  const { workOrderId } = order;
  const asked = useApi({ type: 'step', workOrderId, step: path });
  const navigate = useNavigate();
  const panel = useRef<HTMLElement>(null);
  // The keyboard comes here, and goes back to where it was.
  useEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    const own = panel.current!;
    own.focus();
    return () => {
      if (document.activeElement === document.body) before?.focus({ preventScroll: true });
    };
  }, []);
  const close = (): void => void navigate(workPath(workOrderId));
  // A change may have removed a step whose attempts are still of interest.
  const found = hasCode(asked.error, 'NOT_FOUND') ? { data: { paused: false }, error: null } : asked;
  return (
    <Paper
      ref={panel}
      component="section"
      withBorder
      p="md"
      className={classes.panel}
      aria-label={`Step ${path}`}
      tabIndex={-1}
      onKeyDown={({ key, target }) => key === 'Escape' && panel.current!.contains(target as Node) && close()}
    >
      <Stack gap="sm">
        <Group gap="xs" wrap="nowrap">
          <Title order={2} miw={0}>
            <Visible>{path}</Visible>
          </Title>
          {asked.data?.step && <StepState status={asked.data.step.status} />}
          {asked.data?.paused && <Tag tone="gray">Paused</Tag>}
          <ActionIcon variant="subtle" color="gray" ml="auto" aria-label="Close the step" onClick={close}>
            <IconX size={16} />
          </ActionIcon>
        </Group>
        <Loaded query={found}>{(data) => <Body order={order} path={path} found={data} />}</Loaded>
      </Stack>
    </Paper>
  );
}
