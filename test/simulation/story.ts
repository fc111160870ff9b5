// A fault that the simulator has found is told as a short story, since a seed's meaning changes with the generator.
// The oracles judge it as they do any history, and it has to end with every work order closed.

import { expect, test } from 'vitest';
import type { Command } from '../../src/protocol/commands.ts';
import type { Status } from '../../src/protocol/views.ts';
import { simulate, type Simulation } from './simulation.ts';
import type { Blueprint, BranchSpec, StepSpec } from './workflows/blueprint.ts';
import { NO_TROUBLES, type Climate } from './world/climate.ts';

/** Chance still decides the small delays. */
const SEEDS = [1, 2, 3, 4, 5];

class Story {
  readonly simulation: Simulation;
  id = '';

  constructor(simulation: Simulation) {
    this.simulation = simulation;
  }

  async give(command: Command): Promise<string> {
    const reply = await this.simulation.client.give(command);
    if ('refusal' in reply) throw new Error(reply.message);
    return reply.result.workOrderId!;
  }

  async start(blueprint: Blueprint): Promise<void> {
    this.id = await this.give({ type: 'start', ...this.simulation.scene.files(blueprint), inputs: {} });
  }

  async change(blueprint: Blueprint): Promise<void> {
    await this.give({
      type: 'change',
      workOrderId: this.id,
      ...this.simulation.scene.editedFiles(blueprint),
    });
  }

  async status(): Promise<Status> {
    const answer = await this.simulation.client.query({ type: 'status', workOrderId: this.id });
    if ('refusal' in answer) throw new Error(answer.message);
    return answer.result;
  }

  sleep(ms: number): Promise<void> {
    return this.simulation.timeline.sleep(ms);
  }
}

export function story(title: string, tell: (story: Story) => Promise<void>, seeds = SEEDS): void {
  test(title, async () => {
    for (const seed of seeds) {
      const climate: Climate = {
        troubles: NO_TROUBLES,
        storeLatencyMs: 0,
        workMs: 50,
        concurrency: { agent: 4, run: 4, call: 4 },
        notifies: false,
        caches: { snapshotAfterBytes: 0, idleTrees: Infinity, outcomeBytes: Infinity },
      };
      const { objections } = await simulate(seed, {
        climate,
        plot: (simulation) => tell(new Story(simulation)),
      });
      expect(objections).toEqual([]);
    }
  });
}

export const slow = (id: string, workMs: number): StepSpec & { kind: 'run' } => ({
  kind: 'run',
  id,
  effect: 'idempotent',
  script: { workMs },
});

export const failsAfter = (timeoutMs: number): StepSpec => ({
  kind: 'wait',
  id: 'soon',
  timeoutMs,
  onFailure: 'fail',
  keys: { wait: { signal: 'go' } },
});

export const looping = (step: StepSpec, more: Partial<BranchSpec> = {}): StepSpec => ({
  kind: 'branch',
  id: 'again',
  loop: { max: 2 },
  steps: [step],
  ...more,
});
