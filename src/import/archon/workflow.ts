// One workflow of Archon, as a workflow of Praxis.

import { quote } from '../../workflow/problems.ts';
import { embedded } from './cel.ts';
import type { Conversion, Converted, Draft, Placement } from './conversion.ts';
import { Expander, returnedNode, sinksOf, type Graph, type Scope } from './graph.ts';
import { Ledger, type FieldReport } from './ledger.ts';
import type { Library, WorkflowFile } from './library.ts';
import { validName, VARIABLE_STEPS, type VariableStep } from './names.ts';
import { finalOutput, outputOf } from './outputs.ts';
import { stateFolder } from './references.ts';
import { convertGraph } from './steps/branch.ts';
import { writeWorkflow } from './writing.ts';

const FIND_BASE = `head=$(git -C "$SOURCE" symbolic-ref --quiet refs/remotes/origin/HEAD || true)
base=\${GIVEN:-\${head#refs/remotes/origin/}}
test -n "$base" || { echo 'origin/HEAD is not set. Run with -i BASE_BRANCH=NAME.' >&2; exit 1; }
echo "$base"
`;

export function convertWorkflow(
  library: Library,
  file: WorkflowFile,
  placement: Placement,
  child: Conversion['child'],
): Converted & { fields: FieldReport[] } {
  const ledger = new Ledger();
  const expander = new Expander(library, ledger);
  const scope = expander.open(file, '');
  const stem = library.stemOf(file);
  const path = {
    own: `${stem}.yaml`,
    inherited: `children/${stem}.yaml`,
    'in-place': `children/${stem}.in-place.yaml`,
  }[placement];
  const isInPlace = scope?.workflow.worktree?.enabled === false && !scope.workflow.container?.enabled;
  const conversion: Conversion = {
    library,
    stem,
    toRoot: placement === 'own' ? '' : '../',
    inClone: placement === 'own' ? !isInPlace : placement === 'inherited',
    ids: expander.ids,
    inputs: new Map(),
    agents: new Map(),
    variables: new Set(),
    protect: new Set(),
    files: new Map(),
    child,
  };
  if (scope) {
    const draft = draftOf(conversion, expander.expand(scope.workflow.nodes, scope), placement);
    const heading = `Imported from Archon's ${library.shown(file.path)}.\nWhat differs is in ${conversion.toRoot}reports/${stem}.md.`;
    conversion.files.set(path, writeWorkflow(draft, heading));
  }
  const fields = ledger.reports;
  const isRefused = fields.some(({ blocks }) => blocks);
  return { path, isRefused, inputs: [...conversion.inputs.keys()], files: conversion.files, fields };
}

function draftOf(conversion: Conversion, graph: Graph, placement: Placement): Draft {
  const { scope, nodes } = graph;
  const { inputs, agents, protect, inClone } = conversion;
  declareInputs(conversion, scope);
  describeHeader(conversion, scope);
  const { steps } = convertGraph(conversion, graph);
  if (scope.workflow.evidence_policy?.required) {
    const needs = sinksOf(nodes).map(({ id }) => id);
    const run = 'ls "$PRAXIS_SHARED/evidence.json"';
    steps[conversion.ids.take('evidence')] = { needs, join: 'any', access: 'none', run };
  }
  const variables = VARIABLE_STEPS.filter((name) => conversion.variables.has(name));
  for (const node of graph.layers[0] ?? []) steps[node.id]!.needs = variables;
  const variableSteps = Object.fromEntries(
    variables.map((name) => [name, variableStep(conversion, scope, name)]),
  );
  const returned = returnedNode(scope);
  return {
    name: scope.workflow.name,
    description: scope.workflow.description,
    inputs: Object.fromEntries(inputs),
    workspace: placement === 'inherited' ? undefined : inClone ? 'branch' : 'directory',
    sandbox: true,
    protect: protect.size > 0 ? [...protect] : undefined,
    agents: agents.size > 0 ? Object.fromEntries(agents) : undefined,
    steps: { ...variableSteps, ...steps },
    output: embedded((returned ? outputOf(returned) : finalOutput(nodes)).cel),
  };
}

function declareInputs({ inputs }: Conversion, { workflow, header }: Scope): void {
  inputs.set('ARGUMENTS', { type: 'string', default: '', description: 'What you ask of the workflow' });
  for (const [name, given] of Object.entries(workflow.inputs ?? {})) {
    const { required, default: fallback = required ? undefined : '', description } = given ?? {};
    header.carried(
      'inputs',
      ...['', '.required', '.default', '.description'].map((key) => `inputs.${name}${key}`),
    );
    if (validName(name) !== name) header.differs(`inputs.${name}`, `It is named ${quote(validName(name))}.`);
    inputs.set(validName(name), { default: fallback, description });
  }
}

function describeHeader({ inClone, stem }: Conversion, { header, workflow }: Scope): void {
  if (stem !== workflow.name)
    header.changed('name', `Its file is named after ${quote(stem)}, by which you run it.`);
  header.carried('name', 'description', 'nodes', 'worktree.enabled', 'evidence_policy.required');
  if (inClone)
    header.differs(
      'worktree.enabled',
      'It works in a private clone of your HEAD, and not of the base branch.',
    );
  header.changed('interactive', 'Any run shows its steps and asks its questions as it goes.');
  header.changed(
    'mutates_checkout',
    'There is no lock on a folder. Within a run, a writing agent has the workspace to itself.',
  );
  header.changed('container.enabled', 'Every step runs in the sandbox.');
  header.changed('container.write_back', 'The work comes back as a branch.');
  header.changed('requires', 'The steps that use `gh` borrow your login, and fail without one.');
  header.changed('outcome_field', "It is a field of the run's output, with no meaning to the engine.");
}

function variableStep(conversion: Conversion, { header }: Scope, name: VariableStep): Draft {
  if (name === 'STATE_DIR') {
    const folder = stateFolder(conversion);
    header.differs('$STATE_DIR', `It is ${quote(folder)}. Copy there what Archon has kept.`);
    return { access: 'none', run: `echo ${folder}` };
  }
  const given = conversion.library.config.worktree?.baseBranch ?? '';
  conversion.inputs.set(name, {
    type: 'string',
    default: given,
    description: "If empty, origin's default branch",
  });
  return {
    access: 'read',
    env: { GIVEN: embedded(`inputs.${name}`), SOURCE: embedded('run.source') },
    run: FIND_BASE,
  };
}
