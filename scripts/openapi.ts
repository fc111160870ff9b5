// Writes openapi.json from the protocol's schemas. With --check, it fails if that file is out of date.

import { readFileSync, writeFileSync } from 'node:fs';
import { openApiDocument } from '../src/protocol/openapi.ts';

const file = new URL('../openapi.json', import.meta.url);
const text = `${JSON.stringify(openApiDocument(), undefined, 1)}\n`;

if (!process.argv.includes('--check')) writeFileSync(file, text);
else if (readFileSync(file, 'utf8') !== text) {
  console.error('openapi.json is out of date. Run "npm run generate".');
  process.exitCode = 1;
}
