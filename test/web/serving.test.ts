import { expect, test } from 'vitest';
import { World } from '../support/world.ts';
import { originOf } from './browser.ts';

test('each page has a strict policy with a nonce of its own, and only built files are served', async () => {
  const origin = originOf((await World.create()).home);
  const [first, second] = await Promise.all(['/', '/work/any'].map((path) => fetch(origin + path)));
  const policy = first.headers.get('content-security-policy')!;
  const nonce = /style-src 'self' 'nonce-([^']+)'/.exec(policy)![1]!;
  const page = await first.text();
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|data:|blob:|\*/);
  expect(page).toContain(`nonce="${nonce}"`);
  expect(await second.text()).not.toContain(nonce);

  const script = await fetch(origin + /src="(\/assets\/[^"]+\.js)"/.exec(page)![1]);
  expect(Object.fromEntries(script.headers)).toMatchObject({
    'content-type': expect.stringContaining('javascript'),
    'x-content-type-options': 'nosniff',
    'cache-control': expect.stringContaining('immutable'),
  });
  for (const path of ['/assets/gone.js', '/assets/..%2f..%2f..%2fpackage.json'])
    expect((await fetch(origin + path)).status).toBe(404);
});
