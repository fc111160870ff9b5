// The process that reads one mission's file from stdin, and prints its record or the refusal.

import { buffer } from 'node:stream/consumers';
import { readMission } from '../import/finite-v1/read.ts';
import { errorBody, PraxisError } from '../protocol/errors.ts';

try {
  process.stdout.write(JSON.stringify(readMission(await buffer(process.stdin))));
} catch (error) {
  if (!(error instanceof PraxisError)) throw error;
  process.stdout.write(JSON.stringify(errorBody(error)));
}
