import { Anchor, Button, Code, Group, Paper, Stack, Text } from '@mantine/core';
import {
  IconAlertTriangle,
  IconArrowsShuffle,
  IconCircleCheck,
  IconFileCertificate,
  IconGauge,
  IconHelpHexagon,
  IconMessageQuestion,
  IconPlayerPause,
  IconRepeat,
  IconRosetteDiscountCheck,
  type Icon,
} from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { GateView, HoldView, WorkOrderView } from '../../../src/protocol/views.ts';
import { useCan, useCanDecide } from '../session/me.ts';
import { asSentence, isInPlan, spendOf, workPath } from '../ui/format.ts';
import type { Tone } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { Evidence } from './Evidence.tsx';
import classes from './Needs.module.css';
import { remediesFor } from './remedies.tsx';

const AT_A_TIME = 5;

interface Kind {
  label: string;
  icon: Icon;
  tone: Tone;
}

export const GATE_KINDS: Record<GateView['kind'], Kind> = {
  approve: { label: 'Approval', icon: IconCircleCheck, tone: 'violet' },
  accept: { label: 'Acceptance', icon: IconRosetteDiscountCheck, tone: 'violet' },
  ask: { label: 'Question', icon: IconMessageQuestion, tone: 'blue' },
  change: { label: 'Proposed change', icon: IconArrowsShuffle, tone: 'violet' },
  contract: { label: "An agent's new work", icon: IconFileCertificate, tone: 'violet' },
};

const paused = (label: string): Kind => ({ label, icon: IconPlayerPause, tone: 'amber' });

const HOLD_KINDS: Record<HoldView['reason'], Kind> = {
  UNKNOWN_EFFECT: { label: 'Uncertain effect', icon: IconHelpHexagon, tone: 'red' },
  LIMIT: { label: 'Limit reached', icon: IconGauge, tone: 'amber' },
  STEP_FAILED: { label: 'Step failed', icon: IconAlertTriangle, tone: 'red' },
  ACCEPTANCE_FAILED: { label: 'Acceptance check failed', icon: IconAlertTriangle, tone: 'red' },
  LOOP_EXHAUSTED: { label: 'Out of passes', icon: IconRepeat, tone: 'amber' },
  RESTART: paused('Held after a restart'),
  CREDENTIAL_REQUIRED: paused('Credential missing'),
  SANDBOX_UNAVAILABLE: paused('No sandbox'),
  WORKSPACE_MISSING: paused('Workspace missing'),
  ARTIFACT_MISMATCH: paused('Artifact damaged'),
  CLOCK_UNCERTAIN: paused('The clock went back'),
  RESTORED: { label: 'Restored from a backup', icon: IconHelpHexagon, tone: 'red' },
};

interface CardProps {
  order: WorkOrderView;
  kind: Kind;
  step: string | null;
  since: number;
  text: string;
  actions: ReactNode;
  children?: ReactNode;
}

/** A remedy has its commands between backticks. */
function WithCode({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      <Visible key={index}>{piece}</Visible>
    ) : (
      <Code key={index}>
        <Visible>{piece}</Visible>
      </Code>
    ),
  );
}

function Card({ order, kind, step, since, text, actions, children }: CardProps): ReactNode {
  const path = workPath(order.workOrderId);
  return (
    <Paper
      component="article"
      withBorder
      className={classes.card}
      data-tone={kind.tone}
      aria-label={`${kind.label} in ${order.name}`}
    >
      <kind.icon className={classes.icon} size={36} stroke={1.7} />
      <Stack gap={2} miw={0}>
        <Text size="xs" fw={600} c="var(--tone)">
          {kind.label}
        </Text>
        <Text fw={550} className="prose" lineClamp={4}>
          <WithCode text={text.slice(0, 1000)} />
        </Text>
        <Text size="xs" c="dimmed">
          <Anchor
            component={Link}
            to={isInPlan(step) ? `${path}?step=${encodeURIComponent(step)}` : path}
            inherit
            fw={600}
          >
            <Visible>{step ? `${order.name} / ${step}` : order.name}</Visible>
          </Anchor>
          {` · ${spendOf(order)} · `}
          <Time at={since} />
        </Text>
      </Stack>
      <div className={classes.evidence}>{children}</div>
      <Group gap="xs" className={classes.actions}>
        {actions}
      </Group>
    </Paper>
  );
}

function reviewPath(workOrderId: string, step: string): string {
  return `/review/${encodeURIComponent(workOrderId)}?step=${encodeURIComponent(step)}`;
}

function Lacking({ role }: { role: string }): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      Waits for an {role}
    </Text>
  );
}

function GateCard({ order, gate }: { order: WorkOrderView; gate: GateView }): ReactNode {
  const open = (
    <Button component={Link} to={reviewPath(order.workOrderId, gate.step)} size="xs">
      {gate.kind === 'ask' ? 'Answer' : 'Review'}
    </Button>
  );
  return (
    <Card
      order={order}
      {...gate}
      kind={GATE_KINDS[gate.kind]}
      actions={useCanDecide() ? open : <Lacking role="approver" />}
    />
  );
}

function HoldCard({ order, hold }: { order: WorkOrderView; hold: HoldView }): ReactNode {
  const [canDecide, canSteer] = [useCanDecide(), useCan('operator')];
  const remedies = remediesFor({ order, hold });
  const buttons = remedies
    .filter(({ needsHuman }) => (needsHuman ? canDecide : canSteer))
    .map(({ label, run }, index) => (
      <Button key={label} size="xs" variant={index === 0 ? 'filled' : 'default'} onClick={() => void run()}>
        {label}
      </Button>
    ));
  const lacking = remedies[0] && <Lacking role={remedies[0].needsHuman ? 'approver' : 'operator'} />;
  return (
    <Card
      order={order}
      {...hold}
      kind={HOLD_KINDS[hold.reason]}
      text={asSentence(hold.message)}
      actions={buttons.length > 0 ? buttons : lacking}
    >
      <Evidence workOrderId={order.workOrderId} hold={hold} />
    </Card>
  );
}

/** A work order's gates and holds, each with its cause and its actions. */
export function Needs({ order }: { order: WorkOrderView }): ReactNode {
  const [shown, setShown] = useState(AT_A_TIME);
  const needs = [...order.gates, ...order.holds];
  if (needs.length === 0) return null;
  return (
    <Stack gap="xs">
      {needs
        .slice(0, shown)
        .map((need) =>
          'waitId' in need ? (
            <GateCard key={need.waitId} order={order} gate={need} />
          ) : (
            <HoldCard key={need.holdId} order={order} hold={need} />
          ),
        )}
      {needs.length > shown && (
        <Button variant="subtle" size="xs" onClick={() => setShown(shown * 4)}>
          <Visible>{`Show more of ${order.name} (${(needs.length - shown).toLocaleString()} left)`}</Visible>
        </Button>
      )}
    </Stack>
  );
}
