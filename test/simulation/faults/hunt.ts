// node hunt.ts FAULT COUNT: loads the engine with one fault in it, and prints the first seed that its oracle catches.

import { registerHooks } from 'node:module';
import { FAULTS, patched } from './catalogue.ts';

const [name = '', count] = process.argv.slice(2);
const fault = FAULTS[name];
if (!fault) throw new Error(`There is no fault "${name}". There are:\n${Object.keys(FAULTS).join('\n')}`);
const target = new URL(`../../../src/${fault.file}`, import.meta.url).href;
let isPatched = false;

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    if (url !== target) return loaded;
    isPatched = true;
    return { ...loaded, source: patched(Buffer.from(loaded.source as Uint8Array).toString(), fault) };
  },
});

const { simulate } = await import('../simulation.ts');
if (!isPatched) throw new Error(`The engine does not load src/${fault.file}.`);

for (let seed = 1; seed <= Number(count); seed++) {
  const [objection] = (await simulate(seed, { oracle: fault.oracle })).objections;
  if (!objection) continue;
  console.log(JSON.stringify({ seed, ...objection }));
  break;
}
