// Makes docs/console.png from a real run with a scripted agent. It needs Chromium and a sandbox.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SOURCE_FILE, TEST, VERSIONS } from '../src/cli/demo/script.ts';
import { connect } from '../src/index.ts';
import { scriptedAgent } from '../test/support/scripted-agent.ts';
import { launch, linkTo } from '../test/web/browser.ts';

const PLAN = `**Cause:** \`replace(' ', '-')\` changes only the first space, and punctuation passes through.

1. Split the title into runs of letters and digits.
2. Join them with hyphens, so that a slug never begins or ends with one.`;

const workflow = {
  name: 'fix',
  limits: { cost: '$5' },
  ...scriptedAgent(`
    await call(prompt === 'plan' ? '0.18' : '0.64');
    if (prompt === 'plan') return ${JSON.stringify(PLAN)};
    fs.writeFileSync('${SOURCE_FILE}', ${JSON.stringify(VERSIONS.mended)});
    return 'Done.';`),
  steps: {
    plan: { agent: 'scripted', access: 'read', prompt: 'plan' },
    code: { needs: 'plan', agent: 'scripted', prompt: 'code' },
    test: {
      needs: 'code',
      run: 'log=$(node --test --test-reporter=spec) && echo "$log" | head -n 1',
    },
    review: { needs: ['plan', 'test'], approve: 'Publish the fix for slug()?', redo: 'code' },
  },
};

const root = mkdtempSync(join(tmpdir(), 'praxis-screenshot-'));
const [home, cwd] = [join(root, 'home'), join(root, 'project')];
mkdirSync(cwd);
writeFileSync(join(cwd, SOURCE_FILE), VERSIONS.broken);
writeFileSync(join(cwd, 'slug.test.mjs'), TEST);
execFileSync(
  'sh',
  [
    '-c',
    'git init -q && git add -A && git -c user.name=demo -c user.email=demo@example.com commit -qm Begin',
  ],
  { cwd },
);

const [praxis, browser] = [await connect({ home }), await launch()];
try {
  const work = await praxis.run(workflow, { cwd });
  const { holds } = await work.wait();
  if (holds[0]) throw new Error(`The run is held at ${holds[0].step}: ${holds[0].message}`);
  const page = await browser.newPage({ viewport: { width: 1200, height: 650 }, deviceScaleFactor: 1.5 });
  await page.goto(await linkTo(home, `/review/${work.id}?step=review`));
  await page.getByText(SOURCE_FILE).waitFor();
  await page.getByText('Live').last().waitFor();
  await page.screenshot({
    path: join(import.meta.dirname, '..', 'docs', 'console.png'),
    animations: 'disabled',
  });
} finally {
  await browser.close();
  await praxis.stop({ force: true });
  await praxis.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
