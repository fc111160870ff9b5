import { Group, SegmentedControl, Spoiler, Stack, Text, Title } from '@mantine/core';
import { lazy, memo, Suspense, useState, type ReactNode } from 'react';
import type { DiffView, Material, StepView } from '../../../src/protocol/views.ts';
import { STEP_STATUSES } from '../../../src/workflow/vocabulary.ts';
import { Diff } from '../ui/Diff.tsx';
import { money } from '../ui/format.ts';
import { Loading } from '../ui/Loaded.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Plain } from '../ui/Plain.tsx';
import { StepState } from '../ui/State.tsx';
import { Visible } from '../ui/Visible.tsx';
import classes from './MaterialView.module.css';

const ChangeGraph = lazy(async () => ({ default: (await import('../graph/ChangeGraph.tsx')).ChangeGraph }));

type Section = Material['sections'][number];

const RESULT_HEADING = new RegExp(`^(\\S+) \\((${STEP_STATUSES.join('|')})\\)$`);
/** So that one long log does not bury the diff. */
const RESULT_HEIGHT = 520;
const WARNINGS = ['Warning', 'No sandbox'];
const VERBATIM = ['Command', 'What it printed last', 'Its check'];

function Heading({ children }: { children: string }): ReactNode {
  return (
    <Title order={3}>
      <Visible>{children}</Visible>
    </Title>
  );
}

/** Markdown can leave things out, such as a link's target, so the text as written is at hand too. */
export function Result({
  path,
  status,
  text,
  step,
}: {
  path: string;
  status: StepView['status'];
  text: string;
  step?: StepView;
}): ReactNode {
  const isProse = step?.kind === 'agent' && typeof step.output === 'string';
  const [view, setView] = useState(isProse ? 'Rendered' : 'Text');
  return (
    <section className={classes.result}>
      <Group gap="xs" className={classes.heading}>
        <Heading>{path}</Heading>
        <StepState status={status} />
        <Text size="xs" c="dimmed" flex={1}>
          {[
            step?.exitCode !== undefined && `exit ${step.exitCode}`,
            step && step.cost !== '0' && money(step.cost),
          ]
            .filter(Boolean)
            .join(' · ')}
        </Text>
        {(isProse || text.includes('\n')) && (
          <SegmentedControl
            size="xs"
            aria-label={`How to show ${path}`}
            data={['Rendered', 'Text']}
            value={view}
            onChange={setView}
          />
        )}
      </Group>
      {text && (
        <div className={classes.body} data-view={view}>
          <Spoiler
            maxHeight={RESULT_HEIGHT}
            showLabel="Show all"
            hideLabel="Show less"
            transitionDuration={0}
            classNames={{ control: classes.spoiler }}
          >
            {view === 'Text' ? <Plain>{text}</Plain> : <Markdown>{text}</Markdown>}
          </Spoiler>
        </div>
      )}
    </section>
  );
}

function SectionView({
  section: { heading, text, format },
  steps,
}: {
  section: Section;
  steps: StepView[];
}): ReactNode {
  const [, path, status] = RESULT_HEADING.exec(heading) ?? [];
  if (path)
    return (
      <Result
        path={path}
        status={status as StepView['status']}
        text={text}
        step={steps.find((step) => step.path === path)}
      />
    );
  if (WARNINGS.includes(heading))
    return (
      <Notice tone="amber" title={heading}>
        <Visible>{text}</Visible>
      </Notice>
    );
  if (format === undefined && !VERBATIM.includes(heading))
    return (
      <section className={classes.fact}>
        <Heading>{heading}</Heading>
        <div className="prose">
          <Visible>{text}</Visible>
        </div>
      </section>
    );
  return (
    <Stack component="section" gap="xs">
      <Heading>{heading}</Heading>
      {format === 'diff' ? (
        <Diff diff={text} untitled="workflow" />
      ) : (
        <div className={classes.result}>
          <Plain>{text}</Plain>
        </div>
      )}
    </Stack>
  );
}

function Changes({ view }: { view: DiffView }): ReactNode {
  return (
    <Stack component="section" gap="xs">
      <Heading>{view.branch ? `Changes on ${view.branch}` : 'Changes'}</Heading>
      {view.truncated && (
        <Notice tone="amber">
          This diff was cut at the size limit. The workspace holds more than is shown.
        </Notice>
      )}
      <Diff diff={view.diff} />
      {view.uncommitted && (
        <details>
          <summary>Of those, some are not yet committed</summary>
          <Diff diff={view.uncommitted} />
        </details>
      )}
    </Stack>
  );
}

/** All that a decision rests on. `steps` adds each result's kind and cost, and `children` come first. */
export const MaterialView = memo(function MaterialView({
  material,
  steps = [],
  children,
}: {
  material: Material;
  steps?: StepView[];
  children?: ReactNode;
}): ReactNode {
  const sections = (list: Section[]): ReactNode =>
    list.map((section, index) => <SectionView key={index} section={section} steps={steps} />);
  return (
    <Stack gap="md">
      {children}
      {material.graph && (
        <Suspense fallback={<Loading />}>
          <ChangeGraph graph={material.graph} />
        </Suspense>
      )}
      {sections(material.sections)}
      {material.diffs.map((view, index) => (
        <Changes key={index} view={view} />
      ))}
      {sections(material.notes ?? [])}
    </Stack>
  );
});
