import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOST_PROGRAM } from '../../src/client/coordinator.ts';
import { needs } from '../support/needs.ts';
import { configure, testDatabase } from '../support/stores.ts';
import { soak } from './soak/soak.ts';

test(
  'fifty random kills repeat no effect, lose no command and break no limit',
  { timeout: 400_000 },
  async (context) => {
    needs(context, 'proc');
    needs(context, 'bubblewrap');
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-soak-')));
    configure(join(folder, 'home'), '', testDatabase());
    const { signal } = context;
    const report = await soak({ kills: 50, seed: 1, folder, program: HOST_PROGRAM, confined: true, signal });
    expect(report.problems, `The evidence is in ${folder}`).toEqual([]);
    rmSync(folder, { recursive: true });

    // Kills that hit nothing would prove nothing.
    const kinds = Object.values(report.kills);
    expect(kinds.reduce((sum, { inFlight }) => sum + inFlight, 0)).toBeGreaterThan(10);
    for (const total of ['confined', 'external effects', 'reconciled as not applied', 'limits raised'])
      expect(report.totals[total], total).toBeGreaterThan(0);
  },
);
