// What a run of many histories has to reach before its silence means anything.

import { EVENT_TYPES } from '../../src/core/evolve/index.ts';
import { command } from '../../src/protocol/commands.ts';
import { HOLD_REASONS } from '../../src/workflow/vocabulary.ts';
import { CRASH_POINTS } from './world/surroundings.ts';

const REQUIRED = [
  ...EVENT_TYPES.map((type) => `event ${type}`),
  ...HOLD_REASONS.map((reason) => `hold ${reason}`),
  // No passkey is simulated, so there is none to remove.
  ...command.options
    .map(({ shape }) => `command ${shape.type.value}`)
    .filter((kind) => kind !== 'command passkey.remove'),
  'refusal FORBIDDEN',
  'refusal UNAUTHENTICATED',
  'refusal STALE_REVISION',
  ...CRASH_POINTS.map((point) => `crash ${point}`),
  'commit failed before landing',
  'commit failed after landing',
  'fenced',
  'graceful stop',
  'clock back',
  'clock forward',
  'snapshot',
  'archived',
  'artifact reclaimed',
  'folder reclaimed',
];

export class Coverage {
  readonly counts = new Map<string, number>(REQUIRED.map((kind) => [kind, 0]));

  get unreached(): string[] {
    return REQUIRED.filter((kind) => this.counts.get(kind) === 0);
  }

  add(reached: ReadonlyMap<string, number>): void {
    for (const [kind, count] of reached) this.counts.set(kind, (this.counts.get(kind) ?? 0) + count);
  }
}
