#!/usr/bin/env node
// Old versions of Node must get as far as the message below, so this file has no static import.

const REQUIRED_NODE = 24;

if (Number.parseInt(process.versions.node, 10) >= REQUIRED_NODE) {
  process.getBuiltinModule('node:module').enableCompileCache();
  const { main } = await import('./main.ts');
  process.exitCode = await main(process.argv.slice(2));
} else {
  const message = [
    `Praxis needs Node ${REQUIRED_NODE} or later, and this is Node ${process.versions.node}.`,
    `Get it with a version manager (nvm install ${REQUIRED_NODE}) or from https://nodejs.org,`,
    'or borrow it for one command:',
    `  npx -p node@${REQUIRED_NODE} -c 'praxis --help'`,
  ].join('\n');
  if (process.argv.includes('--json'))
    console.log(JSON.stringify({ error: { code: 'UNSUPPORTED', message } }));
  else console.error(message);
  process.exitCode = 1;
}
