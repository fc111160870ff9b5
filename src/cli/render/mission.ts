// An imported finite-v1 mission. Its amounts are in its own unit, so none is shown as dollars.

import type { Imported } from '../../protocol/missions.ts';
import { byteSize } from '../../workflow/units.ts';
import { oneLine } from '../text/escape.ts';
import { count, localTime } from '../text/format.ts';
import { columns, lines, paragraphs } from '../text/layout.ts';
import { literal, markdownTable } from '../text/markdown.ts';
import { dim } from '../text/style.ts';

const RUN_HEADINGS = ['Run', 'Last transition', 'Acceptance', 'Spent', 'Reserved'];

function factsOf(mission: Imported): string[][] {
  const { original, unknownEffects } = mission;
  return Object.entries({
    Mission: `${mission.missionId}, ${mission.state} at its last event`,
    Contract: `${mission.contractId}, ${mission.contractDigest}`,
    Budget: `${mission.budget} in its own unit: ${mission.spent} spent, ${mission.reserved} reserved`,
    Attempts: `${mission.attempts}${unknownEffects.length > 0 ? `; effect unknown: ${unknownEffects.join(', ')}` : ''}`,
    History: `${count(mission.events, 'event')}, ${count(mission.rejectedCommands, 'rejected command')}`,
    Original: `${original.form}, ${byteSize(original.size)}, SHA-256 ${original.sha256}`,
    Imported: `${localTime(mission.importedAt)} by ${mission.importedBy}; read-only`,
    Unavailable: mission.unavailable.join(', '),
  }).map((fact) => fact.map(oneLine));
}

function runsOf({ runs }: Imported): string[][] {
  return runs.map(({ runId, lastTransition, acceptance, spent, reserved }) =>
    [runId, lastTransition ?? 'none', acceptance ?? 'none', spent, reserved].map(oneLine),
  );
}

export function renderMission(mission: Imported): string {
  const headings = RUN_HEADINGS.map((heading) => dim(heading.toUpperCase()));
  return paragraphs(
    lines(...columns(factsOf(mission).map(([name, text]) => [dim(name!), text!]))),
    mission.runs.length > 0 && columns([headings, ...runsOf(mission)], [3, 4]).join('\n'),
  );
}

export function missionMarkdown(mission: Imported): string {
  const runs = runsOf(mission).map((row) => row.map(literal));
  return paragraphs(
    lines(...factsOf(mission).map(([name, text]) => `- ${name}: ${literal(text!)}`)),
    runs.length > 0 && paragraphs('## Runs', markdownTable(RUN_HEADINGS, runs)),
  );
}
