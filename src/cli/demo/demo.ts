// A whole governed run, on the real engine, in a folder that is removed afterwards.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Praxis } from '../../client/client.ts';
import type { Work } from '../../client/work.ts';
import type { Command } from '../../protocol/commands.ts';
import type { Status } from '../../protocol/views.ts';
import { formatMoney } from '../../workflow/units.ts';
import type { Context } from '../context.ts';
import { takeDecision } from '../decide/decision.ts';
import { knownPassphrase } from '../decide/passphrases.ts';
import { findPerson, Person } from '../decide/person.ts';
import { Abandoned, badUsage } from '../failure.ts';
import { interruptible, openDisplay, type Display } from '../follow/display.ts';
import { EXIT, print, type Outcome } from '../output.ts';
import { renderExplanation } from '../render/work-order.ts';
import { openPage } from '../sign-in/browser.ts';
import { columns, indent, lines, paragraphs } from '../text/layout.ts';
import { bold, cyan, green, red, yellow } from '../text/style.ts';
import { marks } from './script.ts';
import { Stage } from './stage.ts';

const POLL_MS = 50;

const OPENING = `A throwaway repository has a failing test. An agent will mend it, within a
budget. The agent is a script: no model is called, and its costs are made up.
The rest is real.

The demo runs without a sandbox. That takes a human decision, so it enrolls
a throwaway passphrase and types it for you, now and at the review.
`;

interface Finding {
  claim: string;
  holds: boolean;
}

export async function demo({ json }: Context, flags: { yes?: boolean }): Promise<Outcome> {
  if (!flags.yes && (json || !process.stdin.isTTY || !process.stdout.isTTY)) {
    throw badUsage('The demo asks for your approval on a terminal. Without one, or with --json, pass --yes.');
  }
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-demo-')));
  const praxis = new Praxis({ home: join(folder, 'home') });
  try {
    return await interruptible((signal) =>
      play({ praxis, json }, new Stage(folder), flags.yes === true, signal),
    );
  } catch (error) {
    if (!(error instanceof Abandoned)) throw error;
    return {
      json: { passed: false },
      text: () => '\nThe demo was stopped, and its folder removed.',
      exitCode: EXIT.refused,
    };
  } finally {
    await praxis.close();
    await praxis.stop({ force: true });
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function play(context: Context, stage: Stage, yes: boolean, signal: AbortSignal): Promise<Outcome> {
  const { praxis, json } = context;
  if (!json) print(`${bold('Praxis demo')}\n\n${OPENING}`);
  stage.build();
  const throwaway = randomUUID();
  const passphrase = knownPassphrase(throwaway);
  const standIn = new Person(context, passphrase, json ? process.stderr : process.stdout);
  const work = await start(praxis, stage, standIn);
  const person = yes ? undefined : await findPerson(context, {}, passphrase);
  const display = await openDisplay(context, work, { fromStart: true, person });

  const followed = new AbortController();
  let [status, killed] = await Promise.all([
    display.follow(signal).finally(() => followed.abort()),
    crashMidway(praxis, stage, display, followed.signal).then(async (pid) => {
      // A link from before the crash would have died with its coordinator.
      if (pid !== undefined && !json) display.note(await consoleNote(praxis, yes ? undefined : throwaway));
      return pid;
    }),
  ]);
  if (yes && status.gates.length > 0) {
    display.note(yellow("--yes plays the owner's part, and approves this:"));
    await takeDecision(praxis, standIn, { command: { type: 'approve', workOrderId: work.id } });
    status = await display.follow(signal);
  }
  return conclude(praxis, status, findings(stage, status, killed), person);
}

async function consoleNote(praxis: Praxis, passphrase?: string): Promise<string> {
  return lines(
    'While the demo runs, the console shows it too:',
    cyan((await praxis.link()).url),
    passphrase && `To decide there, give this throwaway passphrase:\n${passphrase}`,
  );
}

/** The work order goes with the demo's folder, so the demo waits while it is looked at. */
async function offerConsole(praxis: Praxis, person: Person): Promise<void> {
  const prompts = person.prompts!;
  try {
    if (!(await prompts.confirm('Look at this run in the console, before it is removed?'))) return;
    const { url } = await praxis.link();
    person.tell(cyan(url));
    await openPage(url);
    await prompts.choose('When you have seen enough:', [{ value: 'end', label: 'End the demo' }]);
  } catch (error) {
    if (!(error instanceof Abandoned)) throw error;
  }
}

async function start(praxis: Praxis, stage: Stage, standIn: Person): Promise<Work> {
  const { definition, origin } = await praxis.prepare(stage.workflow(), stage.repository);
  const command: Command = {
    type: 'start',
    definition,
    origin: { ...origin, env: stage.env },
    inputs: {},
    unconfined: true,
  };
  const { workOrderId } = await standIn.submit(command, await praxis.challenge(command), command, {});
  return praxis.work(workOrderId!);
}

/** Kills the coordinator once the agent stands still in its second pass. Gives the process id that it killed. */
async function crashMidway(
  praxis: Praxis,
  stage: Stage,
  display: Display,
  over: AbortSignal,
): Promise<number | undefined> {
  while (!existsSync(marks(stage.folder).midway)) {
    if (over.aborted) return undefined;
    await sleep(POLL_MS);
  }
  const pid = await praxis.coordinatorPid();
  if (pid === undefined) return undefined;
  process.kill(pid, 'SIGKILL');
  const killed = red(`kill -9 ${pid}: the coordinator is dead, in the middle of the agent's second pass.`);
  display.note(
    lines(killed, 'A new one starts from the journal. Only the step that was cut off runs again.'),
  );
  return pid;
}

/** What the demo claims at its end, each checked against the engine's record, the agent's marks or the remote. */
function findings(stage: Stage, status: Status, killed: number | undefined): Finding[] {
  const { edits } = marks(stage.folder);
  const editedOnceEach = existsSync(edits) && readFileSync(edits, 'utf8') === 'first\nsecond\n';
  const step = (path: string): Status['steps'][number] | undefined =>
    status.steps.find((view) => view.path === path);
  const { acceptance, workspace, usage } = status;
  const pushed = workspace?.branch ? stage.pushed(workspace.branch) : '';
  return [
    {
      claim: 'The coordinator was killed, and no finished step ran twice.',
      holds: killed !== undefined && editedOnceEach,
    },
    {
      claim: 'The owner approved the very diff that was shown.',
      holds: step('review')?.status === 'succeeded',
    },
    {
      claim: 'Only then was the branch pushed, to a local remote.',
      holds: pushed !== '' && pushed === acceptance?.commit,
    },
    {
      claim: 'Praxis ran the tests itself, in a fresh checkout, and accepted the work.',
      holds: step('@accept.tests')?.status === 'succeeded' && status.disposition === 'COMPLETED',
    },
    {
      claim: `It cost a made-up ${formatMoney(usage.cost.spent)}, the lost attempt included, of ${formatMoney(usage.cost.limit!)}.`,
      holds: BigInt(usage.cost.spent) <= BigInt(usage.cost.limit!),
    },
  ];
}

async function conclude(praxis: Praxis, status: Status, found: Finding[], person?: Person): Promise<Outcome> {
  const passed = found.every(({ holds }) => holds);
  const json = { passed, findings: found, status };
  if (status.gates.length > 0) {
    return { json, text: () => '\nWithout your approval nothing was published.', exitCode: EXIT.refused };
  }
  const checklist = lines(
    ...found.map(({ claim, holds }) => `${holds ? green('✓') : red('✗ Not so:')} ${claim}`),
  );
  const next = columns([
    [cyan('praxis init'), 'write a first workflow in your own project'],
    [cyan('praxis ui'), 'open the console on your own work'],
    [cyan('praxis --help'), 'see every command'],
  ]);
  const closing = passed
    ? lines('The demo has removed its folder. Next:', indent(next.join('\n')))
    : renderExplanation(await praxis.query({ type: 'why', workOrderId: status.workOrderId }));
  if (person) {
    print(`\n${checklist}\n`);
    await offerConsole(praxis, person);
  }
  return {
    json,
    text: () => `\n${paragraphs(!person && checklist, closing)}`,
    exitCode: passed ? EXIT.done : EXIT.refused,
  };
}
