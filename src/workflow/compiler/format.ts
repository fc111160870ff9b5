// The shape of a workflow file. workflow.schema.json is generated from this, descriptions included.

import { z } from 'zod';
import { MAX_FAN_OUT, MAX_LOOP_PASSES, MAX_RETRIES } from '../bounds.ts';
import { EFFECTS } from '../vocabulary.ts';
import * as field from './fields.ts';
import { explainLimitKey, explainStepKey, explainWorkflowKey } from './misplaced.ts';

function key<Type extends z.ZodType>(type: Type, description: string): z.ZodOptional<Type> {
  return type.optional().describe(description);
}

const dimensions = {
  cost: key(field.money, 'Dollars, such as $5.'),
  tokens: key(field.count, 'Model tokens.'),
  attempts: key(field.count, 'Attempts of commands, functions and agents.'),
  active: key(field.duration, 'Time spent executing, summed over steps.'),
  elapsed: key(field.duration, 'Time since the start, waiting included.'),
};
const LIMITS = 'a map such as `{ cost: $5, elapsed: 2d }`';
const limits = field.closed(dimensions, LIMITS, explainLimitKey);

const schema = key(field.json, 'A JSON Schema that the output must fit.');
const output = key(field.json, 'The output: any JSON, with ${{ }} in its strings.');
const condition = field.filledText;
const paths = field.oneOrMore(field.literal, 'a path');

/** Each step is checked by the schema of its own kind, which gives better messages than a union would. */
export const anyStep = z.unknown();
const steps = field
  .mapOf(field.name, anyStep, 'a map from ids to steps, such as `{ hello: { run: echo hi } }`')
  .describe('Steps by id. Each starts as soon as its needs allow.');

const workspace = key(
  field.either(
    [
      field.choice(['branch', 'directory']),
      field.closed(
        {
          from: key(field.filledText, 'The commit or ref to start from.'),
          branch: key(field.filledText, 'The branch that the commits come back as.'),
        },
        'a map',
      ),
    ],
    '`branch`, `directory` or `{ from: REF, branch: NAME }`',
  ),
  'Where steps work: a private clone (branch), or the starting folder (directory).',
);

const model = key(field.literal, 'The model that the agent uses.');
const maxCost = key(field.money, 'The dollars that one operation reserves and may spend.');
const agent = field.literal.describe('A coding agent: claude, codex, or a name under agents.');

const common = {
  needs: key(field.oneOrMore(field.text, 'a step id'), 'The sibling steps that must end first.'),
  if: key(condition, 'A CEL condition. The step is skipped when it is false.'),
  join: key(field.choice(['all', 'any', 'always']), 'Which of the needs must have run. Default: all.'),
  timeout: key(field.duration, 'How long the step may take. Default: 1h for run, call and agent.'),
  onFailure: key(field.choice(['hold', 'fail', 'continue']), 'What a failure does. Default: hold.'),
  limits: key(limits, 'Limits for this step and all that is inside it.'),
  summary: key(
    field.either(
      [agent, field.closed({ agent, model, maxCost }, 'a map')],
      'an agent, or `{ agent, model, maxCost }`',
    ),
    'An agent that summarises this step for its dependents, paid from limits.reserve.',
  ),
};

const permissions = {
  access: key(field.choice(['write', 'read', 'none']), 'Access to the workspace. Default: write.'),
  network: key(
    field.either([field.flag, z.array(field.host)], '`true`, `false` or a list of hosts'),
    'Whether the network can be reached. Default: only with secrets.',
  ),
  secrets: key(
    field.oneOrMore(field.variableName, 'a name'),
    'Variables to pass in, or the grants git and gh.',
  ),
  read: key(paths, 'Extra paths that may be read.'),
  write: key(paths, 'Extra paths that may be written.'),
};

const task = {
  ...common,
  ...permissions,
  effect: key(field.choice(EFFECTS), 'What the step can change, which decides whether it may be repeated.'),
  retries: key(field.wholeNumber(0, MAX_RETRIES), 'Further attempts after a failure. Default: 0.'),
  stop: key(field.choice(['interrupt', 'finish']), 'What pause and cancel do to the running step.'),
  check: key(
    field.command,
    'A command that finds out whether an uncertain effect was applied: exit 0 or 10.',
  ),
  maxCost,
  schema,
};

const loop = field.closed(
  {
    max: field.wholeNumber(1, MAX_LOOP_PASSES).describe('The most passes.'),
    until: key(condition, 'A CEL condition on the pass just ended, which ends the loop.'),
    every: key(field.duration, 'The wait between passes.'),
  },
  'a map such as `{ max: 3, until: steps.test.exitCode == 0 }`',
);

const wait = field.closed(
  {
    for: key(field.filledText, 'A duration, such as 2h.'),
    until: key(field.filledText, 'An ISO 8601 time with Z or an offset.'),
    signal: key(field.filledText, 'The name of a signal.'),
    workOrder: key(field.filledText, 'The id of a work order that must close.'),
  },
  'a map such as `{ for: 2h }`, `{ until: TIME }` or `{ signal: NAME }`',
);

const SHAPES = {
  run: {
    run: field.command.describe('A shell command. Its output is its stdout.'),
    env: key(
      field.mapOf(field.variableName, field.text, 'a map from names to values'),
      'Environment variables, with ${{ }} in their values.',
    ),
    stdin: key(field.text, 'Text for standard input, with ${{ }}.'),
    shell: key(field.literal, 'The shell that runs the command.'),
    serves: key(
      field.oneOrMore(field.text, 'a step id'),
      'Later siblings. What the command leaves running is kept until they have ended.',
    ),
    ...task,
  },
  call: {
    call: field.literal.describe('An exported function, as ./file.mjs#name.'),
    with: key(field.json, 'The input of the function: any JSON, with ${{ }} in its strings.'),
    ...task,
  },
  agent: {
    agent,
    prompt: key(field.filledText, 'What the agent is asked, with ${{ }}.'),
    promptFile: key(field.literal, 'A file that holds the prompt.'),
    model,
    tools: key(field.oneOrMore(field.literal, 'a tool name'), 'The tools that the agent may use.'),
    trust: key(field.choice(['repository']), "Lets the repository's hooks, plugins and MCP servers run."),
    continue: key(
      field.literal,
      "The agent step whose conversation goes on. A step's own id, or previous.ID, means the last pass; LOOP.ID, a step in an earlier loop or branch.",
    ),
    idleTimeout: key(field.duration, 'How long the agent may be silent before it is stopped.'),
    ...task,
  },
  approve: {
    approve: field.filledText.describe('A question that a human approves or rejects.'),
    approvers: key(field.oneOrMore(field.literal, 'a name'), 'Who may decide: any one of them.'),
    redo: key(field.literal, 'The step to repeat from after a rejection.'),
    ...common,
  },
  ask: { ask: field.filledText.describe('A question that a human answers.'), schema, ...common },
  wait: { wait: wait.describe('A durable wait.'), schema, ...common },
  steps: {
    steps,
    loop: key(loop, 'Repeats the steps.'),
    each: key(
      field.either([z.string(), z.array(field.json)], 'a CEL expression or a list'),
      'Runs the steps once for each item of a list.',
    ),
    parallel: key(field.wholeNumber(1, MAX_FAN_OUT), 'How many members of each run at once. Default: 256.'),
    workspace,
    output,
    schema,
    ...common,
    ...permissions,
  },
  workflow: {
    workflow: field.literal.describe('A workflow file, run as a child work order.'),
    with: key(field.mapOf(z.string(), field.json, 'a map of inputs'), "The child's inputs."),
    required: key(field.flag, 'Whether the parent needs the child to succeed. Default: true.'),
    ...common,
  },
};

export type StepKind = keyof typeof SHAPES;
export const STEP_KINDS = Object.keys(SHAPES) as StepKind[];

function stepSchema<Kind extends StepKind>(kind: Kind): z.ZodObject<(typeof SHAPES)[Kind], z.core.$strict> {
  return field.closed(SHAPES[kind], 'a map', (name) =>
    explainStepKey(
      name,
      kind,
      STEP_KINDS.filter((other) => Object.hasOwn(SHAPES[other], name)),
    ),
  );
}

export const STEP_SCHEMAS = {
  run: stepSchema('run'),
  call: stepSchema('call'),
  agent: stepSchema('agent'),
  approve: stepSchema('approve'),
  ask: stepSchema('ask'),
  wait: stepSchema('wait'),
  steps: stepSchema('steps'),
  workflow: stepSchema('workflow'),
};

const argv = field
  .listOf(field.argument, 'a list of the program and its arguments, such as `[node, agent.mjs]`')
  .refine(([program]) => Boolean(program), 'The list names no program. Write it as `[node, agent.mjs]`.');

const texts = field.mapOf(z.string(), field.argument, 'a map from names to text');

const mcpServer = field
  .closed(
    {
      command: key(argv, "The server's program and its arguments. It runs in the step's sandbox."),
      env: key(texts, "With command: its variables. ${NAME} stands for one of the step's secrets."),
      url: key(field.literal, 'The address of a server that speaks HTTP.'),
      headers: key(texts, "With url: its headers. ${NAME} stands for one of the step's secrets."),
    },
    'a map such as `{ command: [node, server.mjs] }` or `{ url: ADDRESS }`',
  )
  .refine(
    ({ command, env, url, headers }) => (command ? !url && !headers : url && !env),
    'A server takes `command` with `env`, or `url` with `headers`. Give it one of the two.',
  );

const serverName = field.name.refine(
  (name) => name !== 'praxis',
  '`praxis` is the server that every agent has. Choose another name.',
);

const subagent = field.closed(
  {
    description: field.literal.describe('When the agent should hand work to it.'),
    prompt: field.literal.describe('Its instructions.'),
    model,
    tools: key(field.oneOrMore(field.literal, 'a tool name'), "Those of the step's tools that it may use."),
  },
  'a map with `description` and `prompt`',
);

const claude = field.closed(
  {
    mcp: key(field.mapOf(serverName, mcpServer, 'a map from names to servers'), 'MCP servers by name.'),
    subagents: key(
      field.mapOf(field.name, subagent, 'a map from names to sub-agents'),
      'Sub-agents by name.',
    ),
  },
  'a map with `mcp` or `subagents`',
);

const customAgent = field
  .closed(
    {
      command: key(argv, 'A program that reads one JSON request and prints JSON lines, and its arguments.'),
      acp: key(argv, 'A program that speaks the Agent Client Protocol, and its arguments.'),
      claude: key(claude, 'Claude Code, with MCP servers or sub-agents of this workflow.'),
      hosts: key(z.array(field.host), "With acp: the hosts of the program's provider."),
      secrets: key(field.oneOrMore(field.variableName, 'a name'), 'With acp: the variables of its login.'),
      read: key(paths, 'With acp: the files of its login.'),
    },
    'a map such as `{ command: [node, agent.mjs] }` or `{ acp: [gemini, --acp] }`',
  )
  .refine(
    (given) => [given.command, given.acp, given.claude].filter(Boolean).length === 1,
    'An agent takes either `command` or `acp`, or else `claude`. Give it one.',
  )
  .refine(
    ({ acp, hosts, secrets, read }) => acp ?? !(hosts ?? secrets ?? read),
    '`hosts`, `secrets` and `read` go with `acp`. Give the step `network`, `secrets` or `read` instead.',
  );

const accept = field.closed(
  {
    checks: key(
      field.mapOf(field.name, field.command, 'a map from names to commands, such as `{ tests: npm test }`'),
      'Commands that the engine runs on the result.',
    ),
    by: key(field.choice(['human', 'checks']), 'Who accepts the result.'),
  },
  'a map such as `{ checks: { tests: npm test } }`',
);

export const workflowSchema = field.closed(
  {
    $schema: key(z.string(), 'The address of this schema, for editors.'),
    name: key(field.filledText, "The workflow's name. Default: that of its file."),
    description: key(field.text, 'What the workflow is for.'),
    inputs: key(
      field.mapOf(field.name, field.json, 'a map from names to JSON Schemas'),
      'A JSON Schema for each input. An input without a default is required.',
    ),
    steps,
    output,
    limits: key(
      field.closed(
        {
          ...dimensions,
          reserve: key(field.money, 'The part of cost that is kept for summaries and recovery.'),
          perRun: key(limits, 'Limits for each run of the work order.'),
        },
        LIMITS,
      ),
      'Limits for the work order. With agents, cost is $10 by default.',
    ),
    accept: key(accept, 'How the result is verified and accepted.'),
    changes: key(
      field.closed(
        {
          auto: key(
            condition,
            "Lets an agent's proposal through with no human, if it only adds steps within its own bounds.",
          ),
        },
        'a map with `auto`',
      ),
      'Rules for changing the workflow while it runs.',
    ),
    restart: key(
      field.either(
        [field.choice(['auto', 'human']), field.closed({ when: condition }, 'a map')],
        '`auto`, `human` or `{ when: CONDITION }`',
      ),
      'Whether a run goes on after the coordinator restarts. Default: auto.',
    ),
    agents: key(field.mapOf(field.name, customAgent, 'a map from names to agents'), 'Custom agents by name.'),
    workspace,
    setup: key(field.command, 'A command that prepares each workspace. It may use the network.'),
    protect: key(paths, 'Paths in the workspace that confined steps cannot alter.'),
    sandbox: key(field.flag, 'Confines every step, as any agent does.'),
  },
  'a map with `steps`, such as `steps: { hello: { run: echo hi } }`',
  explainWorkflowKey,
);

/** Top-level keys with this prefix are ignored, so that they can hold YAML anchors. */
export const EXTENSION_PREFIX = 'x-';

type Written<Kind extends StepKind> = z.output<(typeof STEP_SCHEMAS)[Kind]> & { kind: Kind };
export type WrittenSteps = Map<string, WrittenStep>;
export interface WrittenBranch extends Omit<Written<'steps'>, 'steps'> {
  steps: WrittenSteps;
}
export type WrittenStep =
  { [Kind in Exclude<StepKind, 'steps'>]: Written<Kind> }[Exclude<StepKind, 'steps'>] | WrittenBranch;
export type WrittenAs<Kind extends StepKind> = Extract<WrittenStep, { kind: Kind }>;
export type WrittenTask = WrittenAs<'run' | 'call' | 'agent'>;
export type WrittenPermissions = Pick<WrittenTask, keyof typeof permissions>;
export type WrittenLimits = z.output<typeof limits>;
export type WrittenWorkflow = Omit<z.output<typeof workflowSchema>, 'steps'> & { steps: WrittenSteps };
