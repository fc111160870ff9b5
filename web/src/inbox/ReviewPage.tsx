import { Anchor, Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Link, useLocation, useNavigate, useParams, useSearchParams } from 'react-router';
import type { Command } from '../../../src/protocol/commands.ts';
import type { GateView, Status } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { announce } from '../decide/announce.ts';
import { MaterialView } from '../decide/MaterialView.tsx';
import { GATE_KINDS } from '../decide/Needs.tsx';
import { ReviewState } from '../decide/ReviewState.tsx';
import { useReview } from '../decide/use-review.ts';
import { Empty } from '../ui/Empty.tsx';
import { spendOf, workPath } from '../ui/format.ts';
import { Loaded, Loading } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { Tag } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { AnswerForm } from './AnswerForm.tsx';
import { Earlier } from './Earlier.tsx';
import { Verdict } from './Verdict.tsx';

const MAX_TITLE_LENGTH = 140;

function Gate({ order, gate }: { order: Status; gate: GateView }): ReactNode {
  const target = { workOrderId: order.workOrderId, step: gate.step };
  const isQuestion = gate.kind === 'ask';
  const review = useReview(
    isQuestion ? { type: 'answer', ...target, value: null } : { type: 'approve', ...target },
  );
  const [navigate, { key }] = [useNavigate(), useLocation()];
  const isWritten = isQuestion || gate.kind === 'approve';
  const plan = useApi({ type: 'plan', workOrderId: order.workOrderId }, { enabled: isWritten, live: false });
  const earlier = useMemo(
    () => isWritten && plan.data && <Earlier gate={gate.step} plan={plan.data.steps} steps={order.steps} />,
    [isWritten, plan.data, gate.step, order.steps],
  );
  const { label, tone } = GATE_KINDS[gate.kind];
  // It comes all at once, so that nothing moves under the pointer.
  const material = plan.isLoading ? undefined : review.material;
  const title = material?.title ?? gate.text;
  const isLong = title.length > MAX_TITLE_LENGTH;
  const submit = async (command: Command): Promise<void> => {
    if (!announce(await review.submit(command))) return;
    // The first page of a visit has nothing to go back to.
    await (key === 'default' ? navigate('/', { replace: true }) : navigate(-1));
  };
  const lead = (
    <>
      <Anchor component={Link} to={workPath(order.workOrderId)} inherit fw={600}>
        <Visible>{`${order.name} / ${gate.step}`}</Visible>
      </Anchor>
      {` · ${spendOf(order)} spent · asked `}
      <Time at={gate.since} />
    </>
  );
  const form = material && { target, material, review, submit };
  return (
    <Page
      title={isLong ? label : title}
      badge={!isLong && <Tag tone={tone}>{label}</Tag>}
      lead={lead}
      narrow={isQuestion}
    >
      {isLong && (
        <div className="prose">
          <Visible>{title}</Visible>
        </div>
      )}
      {material ? (
        <MaterialView key={review.materialDigest} material={material} steps={order.steps}>
          {earlier}
        </MaterialView>
      ) : (
        !review.refusal && <Loading />
      )}
      {!form && <ReviewState review={review} />}
      {form && (isQuestion ? <AnswerForm {...form} /> : <Verdict {...form} />)}
    </Page>
  );
}

/** A gate stays on the page once it was seen, so that one which closes and opens again shows as changed. */
function GateOf({ order, step }: { order: Status; step: string | null }): ReactNode {
  const open = order.gates.find((gate) => gate.step === step);
  const [seen, setSeen] = useState(open);
  if (open && !seen) setSeen(open);
  if (seen) return <Gate order={order} gate={open ?? seen} />;
  return (
    <Page title={order.name}>
      <Empty
        icon={IconChecks}
        title="This is not waiting for anyone"
        action={
          <Button component={Link} to={workPath(order.workOrderId)} variant="default">
            Open the work order
          </Button>
        }
      >
        It was decided, or the run has not come to it. The work order's history says which.
      </Empty>
    </Page>
  );
}

export function ReviewPage(): ReactNode {
  const workOrderId = useParams().id!;
  const step = useSearchParams()[0].get('step');
  const status = useApi({ type: 'status', workOrderId, limit: 300 });
  return (
    <Loaded query={status}>
      {(order) => <GateOf key={`${workOrderId} ${step}`} order={order} step={step} />}
    </Loaded>
  );
}
