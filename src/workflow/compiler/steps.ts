// Compiles workflows, branches and the steps in them, each of which can hold the others.

import { basename, extname } from 'node:path/posix';
import { digestOf } from '../digest.ts';
import type { BranchStep, Step, Template, WorkflowPlan, WorkflowStep, WorkspacePlan } from '../plan.ts';
import { compileAgent, compileSummary } from './agents.ts';
import { limitsOf, policyOf, unplaced, type Basics, type Placement } from './basics.ts';
import { compileCall } from './calls.ts';
import { checkArguments, checkHeader, requireSandbox, workflowLimits } from './contract.ts';
import type { WrittenAs, WrittenBranch, WrittenStep, WrittenSteps, WrittenTask } from './format.ts';
import { Graph } from './graph.ts';
import { acceptanceStages, cloneStep, layOut, resultStep, setupSteps, type Body } from './layout.ts';
import { compileSchema } from './schemas.ts';
import { framesOf, type Build, type Frame, type Scope } from './scope.ts';
import { linkServices } from './services.ts';
import type { Site } from './site.ts';
import { isClone, type Source } from './sources.ts';
import { compileTask, emptyReach, inherit, summarizeReach, type Work } from './tasks.ts';
import { compileBare, compileTemplate, compileValue } from './templates.ts';
import { compileGate, compileWait } from './waits.ts';

const DEFAULT_PARALLEL = 256;

type WrittenWorkspace = WrittenBranch['workspace'];

/** `parent` is the place of the step that runs this workflow as a child. */
export function compileWorkflow(
  source: Source,
  build: Build,
  workspace: WrittenWorkspace,
  parent?: Scope,
): WorkflowPlan {
  const { written, site, survey } = source;
  const reach = emptyReach();
  const reaches = [...(parent?.reaches ?? []), reach];
  const outer: Scope = {
    build,
    source,
    reaches,
    frame: undefined,
    defaults: {},
    inClone: parent?.inClone ?? false,
  };
  checkHeader(source, build);

  const scope = enter(written.steps, 'branch', workspace, outer, site);
  const plan = compileWorkspace(workspace, outer, scope, site);
  const acceptance = acceptanceStages(scope, site);
  // Without a clone there is no fresh checkout to prepare, so the checks run in place.
  const runsHere = survey.runsHere || (!scope.inClone && written.accept?.checks !== undefined);
  const hasResult = isClone(workspace) || survey.hasWriter || written.accept !== undefined;
  const steps = layOut(compileBody(scope, site), {
    before: [
      ...(plan?.type === 'branch' ? [cloneStep(plan, scope, site)] : []),
      ...(runsHere ? setupSteps(scope, site) : []),
    ],
    after: [...(hasResult ? [[resultStep(scope, site)]] : []), ...acceptance],
  });

  const limits = workflowLimits(source, parent === undefined);
  const runLimits = limitsOf(written.limits?.perRun);
  const { restart = 'auto', accept = {}, description, changes } = written;
  const rule =
    changes?.auto &&
    compileBare(changes.auto, 'bool', { ...outer, inChangeRule: true }, site.at('changes', 'auto'));
  return {
    name: written.name ?? basename(site.file, extname(site.file)),
    ...(description && { description }),
    inputs: written.inputs ?? {},
    limits,
    runLimits,
    restart:
      typeof restart === 'string'
        ? restart
        : { when: compileBare(restart.when, 'bool', outer, site.at('restart', 'when')) },
    protect: written.protect ?? [],
    ...(rule && { autoChange: rule }),
    contractDigest: digestOf({ limits, runLimits, accept, changes, permissions: summarizeReach(reach) }),
    body: {
      ...unplaced(''),
      kind: 'branch',
      steps,
      ...(plan && { workspace: plan }),
      ...outputOf(written, scope, site),
    },
  };
}

/** The scope of a branch's own `output` and `until`, which see all of its steps. */
function enter(
  steps: WrittenSteps,
  kind: Frame['kind'],
  workspace: WrittenWorkspace,
  outer: Scope,
  site: Site,
): Scope {
  const graph = new Graph(steps, site, (id) =>
    framesOf(outer).some((frame) => frame.graph.positions.has(id)),
  );
  const frame: Frame = { graph, kind, at: 'end', parent: outer.frame };
  return { ...outer, frame, inClone: outer.inClone || isClone(workspace) };
}

function at(scope: Scope, place: Frame['at']): Scope {
  return { ...scope, frame: { ...scope.frame!, at: place } };
}

function compileWorkspace(
  written: WrittenWorkspace,
  outer: Scope,
  inner: Scope,
  site: Site,
): WorkspacePlan | undefined {
  if (written === 'directory' && outer.inClone) {
    site
      .at('workspace')
      .report(
        '`workspace: directory` would lead out of the private clone around it. Remove it, or set it on the whole workflow.',
      );
  }
  if (typeof written !== 'object') return written && { type: written };
  const template = (key: 'from' | 'branch'): { [Key in typeof key]?: Template } =>
    written[key] === undefined
      ? {}
      : { [key]: compileTemplate(written[key], at(inner, 'start'), site.at('workspace', key)) };
  return { type: 'branch', ...template('from'), ...template('branch') };
}

function outputOf(
  { output }: Pick<WrittenBranch, 'output'>,
  scope: Scope,
  site: Site,
): Pick<BranchStep, 'output'> {
  return output === undefined ? {} : { output: compileValue(output, scope, site.at('output')) };
}

function compileBody(scope: Scope, site: Site): Body {
  const { graph } = scope.frame!;
  const summaries: Body['summaries'] = new Map();
  const steps = graph.ids.map((id, position) => {
    const step = graph.steps.get(id)!;
    const here = at(scope, position);
    const stepSite = site.at('steps', id);
    const placement: Placement = { ...unplaced(id, step.join), needs: graph.needs[position]! };
    if (step.if !== undefined) placement.if = compileBare(step.if, 'bool', here, stepSite.at('if'));
    if (step.summary) summaries.set(position, compileSummary(id, step.summary, here, stepSite.at('summary')));
    return compileStep(step, placement, here, stepSite);
  });
  linkServices(steps, graph, site);
  graph.checkClaims();
  return { steps, summaries };
}

function compileStep(step: WrittenStep, placement: Placement, scope: Scope, site: Site): Step {
  if ('network' in step && (step.network ?? true) !== true) requireSandbox(scope.build, site.at('network'));
  if (step.kind === 'steps') return compileNested(step, placement, scope, site);
  const basics = { ...placement, ...policyOf(step) };
  switch (step.kind) {
    case 'approve':
      return compileGate(step, basics, scope, site);
    case 'ask': {
      const text = compileTemplate(step.ask, scope, site.at('ask'));
      return { ...basics, kind: 'ask', text, ...compileSchema(step.schema, site) };
    }
    case 'wait':
      return compileWait(step, basics, scope, site);
    case 'workflow':
      return compileChild(step, basics, scope, site);
    default: {
      const work = compileWork(basics.id, step, scope, site);
      const context = work.kind === 'call' ? scope.build.moduleDigests.get(work.module) : undefined;
      return compileTask(
        { basics, work, settings: { ...step, ...inherit(scope.defaults, step) }, context },
        scope,
        site,
      );
    }
  }
}

function compileWork(id: string, step: WrittenTask, scope: Scope, site: Site): Work {
  if (step.kind === 'call') return compileCall(step, scope, site);
  if (step.kind === 'agent') return compileAgent(id, step, scope, site);
  const { run: command, shell, stdin, serves, env: written = {} } = step;
  const env: Record<string, Template> = {};
  for (const name of Object.keys(written).sort())
    env[name] = compileTemplate(written[name]!, scope, site.at('env', name));
  return {
    kind: 'run',
    command,
    env,
    ...(shell && { shell }),
    ...(serves && { serves }),
    ...(stdin !== undefined && { stdin: compileTemplate(stdin, scope, site.at('stdin')) }),
  };
}

function compileNested(step: WrittenBranch, placement: Placement, outer: Scope, site: Site): Step {
  checkCombination(step, site);
  const { loop, each, parallel = DEFAULT_PARALLEL } = step;
  const kind = each !== undefined ? 'each' : loop ? 'loop' : 'branch';
  const scope = {
    ...enter(step.steps, kind, step.workspace, outer, site),
    defaults: inherit(outer.defaults, step),
  };
  const branch = compileBranch(step, outer, scope, site);
  const policy = policyOf(step);

  if (each !== undefined) {
    const items =
      typeof each === 'string'
        ? { expression: compileBare(each, 'list', outer, site.at('each')) }
        : compileValue(each, outer, site.at('each'));
    return { ...placement, kind: 'each', items, parallel, body: { ...branch, ...policy } };
  }
  if (!loop) return { ...branch, ...placement, ...policy };
  return {
    ...placement,
    ...policy,
    kind: 'loop',
    max: loop.max,
    ...(loop.until && { until: compileBare(loop.until, 'bool', scope, site.at('loop', 'until')) }),
    ...(loop.every && { everyMs: loop.every }),
    body: branch,
  };
}

function checkCombination({ loop, each, parallel, workspace }: WrittenBranch, site: Site): void {
  if (loop && each !== undefined) {
    site
      .at('loop')
      .report('A branch takes `loop` or `each`, not both. Put one of them on a branch inside the other.');
  } else if (loop && isClone(workspace)) {
    site
      .at('workspace')
      .report(
        'The passes of a loop share one workspace. Put `workspace` on a branch, and the loop under its `steps`.',
      );
  }
  if (parallel !== undefined && each === undefined) {
    site
      .at('parallel')
      .report('`parallel` applies only beside `each`. Remove it: steps without `needs` run at once.');
  }
}

function compileBranch(step: WrittenBranch, outer: Scope, scope: Scope, site: Site): BranchStep {
  const workspace = compileWorkspace(step.workspace, outer, scope, site);
  // `directory` can only be the workspace that the branch is in already.
  const clone = workspace?.type === 'branch' ? workspace : undefined;
  const steps = layOut(compileBody(scope, site), {
    before: clone ? [cloneStep(clone, scope, site), ...setupSteps(scope, site)] : [],
    after: clone ? [[resultStep(scope, site)]] : [],
  });
  return {
    ...unplaced(''),
    kind: 'branch',
    steps,
    ...(clone && { workspace: clone }),
    ...outputOf(step, scope, site),
    ...compileSchema(step.schema, site),
  };
}

function compileChild(step: WrittenAs<'workflow'>, basics: Basics, scope: Scope, site: Site): WorkflowStep {
  const { required = true, with: given = {} } = step;
  const source = scope.build.sources.child(step.workflow, site);
  scope.build.sources.spend(source.bytes, site);
  checkArguments(given, source, site);
  const needsClone = source.survey.writesHere && !scope.inClone;
  const workspace = source.written.workspace ?? (needsClone ? 'branch' : undefined);
  return {
    ...(!required && { onFailure: 'continue' }),
    ...basics,
    kind: 'workflow',
    child: compileWorkflow(source, scope.build, workspace, scope),
    with: compileValue(given, scope, site.at('with')),
    required,
  };
}
