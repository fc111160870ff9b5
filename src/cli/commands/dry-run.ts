import { runChore } from '../../client/chores.ts';
import { EXIT, terminalWidth, type Outcome } from '../output.ts';
import { renderDryRun } from '../render/dry-run.ts';
import { readStandIns } from '../stand-ins.ts';
import { requiredInputs } from '../values.ts';
import type { LoadedWorkflow } from '../workflow-file.ts';

const EXIT_CODES = { COMPLETED: EXIT.done, FAILED: EXIT.refused, HELD: EXIT.waiting } as const;

export async function dryRun(
  workflow: LoadedWorkflow,
  flags: { input?: string[]; standIns?: string; unconfined?: boolean },
): Promise<Outcome> {
  const { plan, source } = workflow;
  const walk = await runChore({
    type: 'dry-run',
    definition: source.definition,
    cwd: source.origin.cwd,
    inputs: requiredInputs(plan, flags.input),
    unconfined: flags.unconfined === true,
    standIns: flags.standIns === undefined ? {} : readStandIns(flags.standIns, plan),
  });
  return {
    json: walk,
    text: () => renderDryRun(walk, workflow, terminalWidth()),
    exitCode: EXIT_CODES[walk.end],
  };
}
