import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { AGENT_NAMES } from '../../pin/agents.ts';
import { findNamed, SHIPPED, WORKFLOW_FOLDER } from '../../pin/files.ts';
import { detectProject, type Project } from '../../pin/project.ts';
import { Shipped, type Settings } from '../../pin/shipped.ts';
import { quote } from '../../workflow/problems.ts';
import { advise } from '../../workflow/suggest.ts';
import type { Context } from '../context.ts';
import { badUsage } from '../failure.ts';
import type { Outcome } from '../output.ts';
import { settingRows } from '../render/settings.ts';
import { oneLine } from '../text/escape.ts';
import { columns, indent, lines, paragraphs } from '../text/layout.ts';
import { cyan, yellow } from '../text/style.ts';
import { givenInputs } from '../values.ts';

const EXAMPLE_INPUTS: Record<string, string> = {
  task: ' -i task="…"',
  fix: ' -i issue="…"',
  backlog: ` -i 'tickets=["…"]'`,
};

export function init(_: Context, wanted: string | undefined, flags: { input?: string[] }): Outcome {
  if (wanted !== undefined && !SHIPPED.includes(wanted))
    throw badUsage(`Praxis ships no workflow ${quote(wanted)}. ${advise(wanted, SHIPPED, '')}`);
  const project = detectProject(process.cwd());
  const given = givenInputs({}, flags.input ?? []);
  const hasAgent = project.agents.length > 0 || 'agent' in given;
  const name = wanted ?? (hasAgent && project.committed ? 'task' : 'check');
  const workflow = new Shipped(wanted ?? `starters/${name}`, project, given);
  const { settings } = workflow;
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(settings, key));
  if (unknown !== undefined)
    throw badUsage(
      `${quote(name)} has no setting ${quote(unknown)}. ${advise(unknown, Object.keys(settings), '')}`,
    );

  const file = join(project.root, WORKFLOW_FOLDER, `${name}.yaml`);
  // One that is spelt `.yml` or `.json` would not be overwritten, but it would no longer be found.
  const existing = findNamed(name, process.cwd());
  const kept = existing?.startsWith(project.root) ? existing : undefined;
  const created = kept === undefined && writeNew(file, workflow.copy());
  const path = relative(process.cwd(), kept ?? file);
  if (!created) {
    const text = `${oneLine(path)} exists already, and was left as it is.`;
    return { json: { path, name, created }, text: () => paragraphs(text, nextSteps(name)) };
  }
  const missing = missingOf(project, hasAgent);
  return {
    json: { path, name, created, settings, agents: project.agents, missing },
    text: () => paragraphs(`Wrote ${oneLine(path)}.`, findings(settings, missing), nextSteps(name)),
  };
}

function missingOf({ committed }: Project, hasAgent: boolean): string[] {
  const noAgent = `No coding agent (${AGENT_NAMES.join(', ')}) is installed. "praxis doctor" says how to get one.`;
  const noCommit = 'An agent needs a git repository with a commit: git init && git add . && git commit';
  return [...(hasAgent ? [] : [noAgent]), ...(committed ? [] : [noCommit])];
}

function findings(settings: Settings, missing: string[]): string {
  const rows = columns(settingRows(settings, 'Put your command under x-project in the file.'));
  return paragraphs(indent(rows.join('\n')), lines(...missing.map((text) => `${yellow('!')} ${text}`)));
}

function nextSteps(name: string): string {
  const run = `praxis run ${name}${EXAMPLE_INPUTS[name] ?? ''}`;
  const rows = [
    [cyan(`${run} --dry-run`), 'see what it would do'],
    [cyan(run), 'run it'],
    [cyan('praxis doctor'), 'check this machine'],
  ];
  return lines('Next:', indent(columns(rows).join('\n')));
}

function writeNew(path: string, content: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
