// Runs when a coordinator has died, to end one of its workers and all that the worker started.

import type { SweepTarget } from '../protocol/worker-messages.ts';
import { sweep } from './process/sweep.ts';

await sweep(JSON.parse(process.argv[2] ?? '{}') as SweepTarget);
