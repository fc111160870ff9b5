// Fills in a workflow of the package for one project. Each has an `x-project` block whose anchors the rest uses,
// so the result is an ordinary workflow with plain commands.

import { readFileSync } from 'node:fs';
import { isScalar, parseDocument, type Document, type Scalar } from 'yaml';
import { PraxisError } from '../protocol/errors.ts';
import { isMetered, type KnownAgent } from '../workflow/agent-programs.ts';
import { quote } from '../workflow/problems.ts';
import { advise } from '../workflow/suggest.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { AGENT_NAMES, AGENT_PROGRAMS } from './agents.ts';
import { shippedFile } from './files.ts';
import type { Project } from './project.ts';

const BLOCK = 'x-project';
const UNMETERED_STEP_COST = '$1';

const DESCRIPTIONS = {
  install: 'The command that prepares a fresh clone',
  test: 'The command that runs the tests',
  agent: 'The coding agent',
  model: "The agent's model",
};
type Setting = keyof typeof DESCRIPTIONS;

/** Those that the workflow has a place for. An empty one means none, or for `model` the agent's own. */
export type Settings = Partial<Record<Setting, string>>;

/** What stands in a command's place when the project has none. */
const ABSENT = {
  install: { command: 'echo "Nothing to install."', comment: ' No install command was found.' },
  test: {
    command: 'echo "There is no test command, so nothing was tested."',
    comment: ' No test command was found. Put yours here.',
  },
};

export class Shipped {
  readonly settings: Settings;
  readonly #document: Document;

  /** `name` is a file in the package's `workflows` folder. The `inputs` override what was detected. */
  constructor(name: string, project: Project, inputs: Record<string, Json>) {
    const document = (this.#document = parseDocument(readFileSync(shippedFile(name), 'utf8')));
    const detected = { ...project, agent: project.agents[0] ?? 'claude', model: '' };
    const places = (Object.keys(DESCRIPTIONS) as Setting[]).filter((setting) =>
      document.hasIn([BLOCK, setting === 'model' ? 'agent' : setting]),
    );
    this.settings = Object.fromEntries(
      places.map((setting) => [setting, checked(setting, inputs[setting] ?? detected[setting] ?? '')]),
    );
    const { install, test, agent, model } = this.settings;
    if (install !== undefined) this.#setCommand('install', install);
    if (test !== undefined) this.#setCommand('test', test);
    if (agent !== undefined) this.#setAgent(agent as KnownAgent, model || undefined);
    // A check that tests nothing would be recorded as evidence.
    if (!test) document.delete('accept');
    if (!project.committed && agent === undefined) document.set('workspace', 'directory');
  }

  /** For a person to edit. */
  copy(): string {
    return this.#document.toString({ lineWidth: 0, flowCollectionPadding: true });
  }

  /** For a run. The settings become inputs that can have no other value, since they are now a part of the plan. */
  pinned(): string {
    for (const [setting, value] of Object.entries(this.settings)) {
      const schema = { type: 'string', description: DESCRIPTIONS[setting as Setting] };
      this.#document.setIn(['inputs', setting], { ...schema, const: value, default: value });
    }
    return this.copy();
  }

  #setCommand(setting: 'install' | 'test', command: string): void {
    const node = this.#document.getIn([BLOCK, setting], true) as Scalar;
    node.value = command.trim() ? command : ABSENT[setting].command;
    if (!command.trim()) node.comment = ABSENT[setting].comment;
  }

  #setAgent(agent: KnownAgent, model: string | undefined): void {
    const document = this.#document;
    const program = AGENT_PROGRAMS[agent];
    document.setIn([BLOCK, 'agent', 'agent'], agent);
    if (model) document.setIn([BLOCK, 'agent', 'model'], model);
    if (!isMetered(program, model)) document.setIn([BLOCK, 'agent', 'maxCost'], UNMETERED_STEP_COST);
    if (program.type !== 'acp') return;
    const declaration = document.createPair('agents', { [agent]: { acp: program.argv } }, { flow: true });
    if (isScalar(declaration.key)) declaration.key.spaceBefore = true;
    document.add(declaration);
  }
}

function checked(setting: Setting, value: Json): string {
  const refuse = (problem: string): never => {
    throw new PraxisError('INVALID_INPUT', `The input ${quote(setting)} ${problem}`);
  };
  if (typeof value !== 'string') return refuse('must be text.');
  if (value.includes('${{')) refuse('cannot hold `${{ }}`. Write the value itself.');
  if (setting === 'agent' && !Object.hasOwn(AGENT_PROGRAMS, value))
    refuse(`names no known agent. ${advise(value, AGENT_NAMES, '')}`);
  return value;
}
