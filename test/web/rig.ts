// Chromium on the console of a real coordinator.

import { AxeBuilder } from '@axe-core/playwright';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished, vi, type TestContext } from 'vitest';
import { API_PATH } from '../../src/protocol/version.ts';
import { needs } from '../support/needs.ts';
import { PASSPHRASE, World, type WorldOptions } from '../support/world.ts';
import { launch, linkTo, originOf } from './browser.ts';

const DESKTOP = { width: 1360, height: 860 };
const PHONE = { width: 390, height: 800 };

/** Each of these waits is for a browser, which a busy machine slows more than anything else. */
const PATIENCE_MS = 120_000;

/** A notification leaves after a few seconds, which a test that is starved of the processor could miss. */
const KEEP_NOTIFICATIONS = `
  window.notified = new Set();
  new MutationObserver(() => {
    for (const { textContent } of document.querySelectorAll('.mantine-Notification-root')) notified.add(textContent);
  }).observe(document, { childList: true, subtree: true });`;

export function until<Result>(check: () => Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: PATIENCE_MS, interval: 100 });
}

export class Rig {
  readonly world: World;
  readonly #browser: Browser;
  readonly #faults: string[] = [];

  private constructor(world: World, browser: Browser) {
    this.world = world;
    this.#browser = browser;
  }

  static async create(context: TestContext, options?: WorldOptions): Promise<Rig> {
    needs(context, 'chromium');
    const world = await World.create(options);
    const rig = new Rig(world, await launch());
    onTestFinished(async () => {
      await rig.#browser.close();
      expect(rig.#faults).toEqual([]);
    });
    return rig;
  }

  /** A browser of its own that is not signed in. It may ask nothing of any origin but the coordinator's and `others`. */
  async visitor(others: string[] = [], options: BrowserContextOptions = {}): Promise<Page> {
    await this.world.praxis.query({ type: 'whoami' });
    const baseURL = originOf(this.world.home);
    const context = await this.#browser.newContext({
      baseURL,
      viewport: DESKTOP,
      reducedMotion: 'reduce',
      locale: 'en-US',
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    await context.addInitScript(KEEP_NOTIFICATIONS);
    context.on('weberror', (thrown) => this.#faults.push(String(thrown.error().stack)));
    context.on('dialog', (dialog) => this.#faults.push(`A script opened a dialog: ${dialog.message()}`));
    // Chromium reports what the content security policy blocks here too. A refusal of the API is no fault.
    context.on('console', (message) => {
      const isRefusal =
        message.text().startsWith('Failed to load resource') && message.location().url.includes(API_PATH);
      if (message.type() === 'error' && !isRefusal)
        this.#faults.push(`${message.text()} ${message.location().url}`);
    });
    context.on('request', (request) => {
      if (![baseURL, ...others].includes(new URL(request.url()).origin))
        this.#faults.push(`A request to ${request.url()}`);
    });
    return context.newPage();
  }

  /** A page at this path, signed in by a link of the home's operator. */
  async open(path = '/'): Promise<Page> {
    const page = await this.visitor();
    await page.goto(await linkTo(this.world.home, path));
    await page.getByRole('navigation').first().waitFor();
    return page;
  }
}

async function setTheme(page: Page, colorScheme: 'light' | 'dark'): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
}

async function expectAccessible(page: Page): Promise<void> {
  // Colours that are on their way from one theme to the other have no contrast to speak of.
  // Their state is polled, since `finished` never resolves inside a closed <details>.
  const running =
    'document.getAnimations().filter((it) => it instanceof CSSTransition && it.playState === "running").length';
  await until(async () => expect(await page.evaluate(running)).toBe(0));
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 200)}\n${node.failureSummary}`),
    ),
  ).toEqual([]);
}

/** Only if `PRAXIS_SCREENSHOTS` names a folder. */
export async function screenshot(page: Page, name: string): Promise<void> {
  const folder = process.env.PRAXIS_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' });
}

/** Axe finds nothing serious in either theme, and nothing sticks out at a phone's width. */
export async function inspect(page: Page, name: string): Promise<void> {
  for (const theme of ['dark', 'light'] as const) {
    await setTheme(page, theme);
    await screenshot(page, `${name}-${theme}`);
    await expectAccessible(page);
  }
  await page.setViewportSize(PHONE);
  await screenshot(page, `${name}-phone`);
  await until(async () =>
    expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBeLessThanOrEqual(
      PHONE.width,
    ),
  );
  await page.setViewportSize(DESKTOP);
}

export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true });
export const link = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('link', { name, exact: true });
export const sees = (scope: Page | Locator, text: string | RegExp) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();
export const told = (page: Page, text: string) =>
  until(async () => expect(await page.evaluate('[...notified].join()')).toContain(text));

/** From a dialog's fields to the decision that they make. */
export async function goAhead(page: Page): Promise<void> {
  await button(page, 'Continue').click();
  await button(page, 'Go ahead').click();
}

export async function choose(page: Page, menu: string | RegExp, action: string): Promise<void> {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: action }).click();
}

export async function confirmByPassphrase(page: Page, passphrase = PASSPHRASE): Promise<void> {
  const dialog = page.getByRole('dialog', { name: 'Confirm that it is you' });
  const field = dialog.getByLabel('Passphrase', { exact: true });
  // A click waits for the dialog to come to rest, after which it moves the focus no more.
  await field.click();
  await field.fill(passphrase);
  await field.press('Enter');
}
