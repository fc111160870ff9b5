// Which of a program's own tools a step gets.

import type { Task } from '../../protocol/executor.ts';

/** A program's names for its tools. */
export interface Toolbox {
  reading: string[];
  writing: string[];
  shell: string;
  web: string[];
}

/** A rule is a tool's name, which may be followed by a pattern in brackets. */
export function toolNameOf(rule: string): string {
  return rule.replace(/\(.*/s, '');
}

export function chooseTools({ permissions }: Task, chosen: string[] | undefined, box: Toolbox): string[] {
  const { access, network } = permissions;
  const defaults = [
    ...(access === 'none' ? [] : [...box.reading, ...box.writing, box.shell]),
    ...(network === false ? [] : box.web),
  ];
  return (chosen ?? defaults).filter((rule) => access === 'write' || !box.writing.includes(toolNameOf(rule)));
}

/** Without a sandbox, nothing would stop a reader's shell from writing. */
export function mayRunAnyCommand({ permissions, place }: Task): boolean {
  return permissions.access === 'write' || place.confined;
}

/** For a program that is told only names: any pattern would go unenforced. */
export function chooseToolNames(task: Task, chosen: string[] | undefined, box: Toolbox): string[] {
  const rule = chosen?.find((each) => !/^[\w-]+$/.test(each));
  if (rule !== undefined)
    throw new Error(`\`tools\` takes plain names for this agent, and "${rule}" is none.`);
  return chooseTools(task, chosen, box).filter((name) => name !== box.shell || mayRunAnyCommand(task));
}
