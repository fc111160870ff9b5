// Writes the Python and Rust clients' models from openapi.json. With --check, it fails if one is out of date.

import { readFileSync, writeFileSync } from 'node:fs';
import { pythonFiles } from '../clients/models/python.ts';
import { rustFiles } from '../clients/models/rust.ts';
import { CLIENTS } from '../clients/models/tools.ts';

for (const [file, text] of Object.entries({ ...pythonFiles(), ...rustFiles() })) {
  if (!process.argv.includes('--check')) writeFileSync(CLIENTS + file, text);
  else if (readFileSync(CLIENTS + file, 'utf8') !== text) {
    console.error(`clients/${file} is out of date. Run "npx node scripts/client-models.ts".`);
    process.exitCode = 1;
  }
}
