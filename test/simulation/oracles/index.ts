import { access } from './access.ts';
import { activation } from './activation.ts';
import { attempts } from './attempts.ts';
import { authority } from './authority.ts';
import { brakes } from './brakes.ts';
import { closure } from './closure.ts';
import { durability } from './durability.ts';
import { effects } from './effects.ts';
import { exclusion } from './exclusion.ts';
import { gates } from './gates.ts';
import { health, liveness } from './health.ts';
import { ledger } from './ledger.ts';
import type { Oracle } from './oracle.ts';
import { proposals } from './proposals.ts';
import { receipts } from './receipts.ts';
import { replay } from './replay.ts';
import { restores } from './restores.ts';
import { results } from './results.ts';
import { retention } from './retention.ts';
import { ticks } from './ticks.ts';

export const ORACLES = {
  effects,
  durability,
  attempts,
  ledger,
  gates,
  authority,
  access,
  receipts,
  closure,
  ticks,
  exclusion,
  brakes,
  restores,
  proposals,
  activation,
  results,
  retention,
  replay,
  health,
  liveness,
} satisfies Record<string, Oracle>;

export type OracleName = keyof typeof ORACLES;
