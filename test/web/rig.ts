// Chromium on the console of a real coordinator.

import { AxeBuilder } from '@axe-core/playwright';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { API_PATH } from '../../src/protocol/version.ts';
import { needs } from '../support/needs.ts';
import { PASSPHRASE, World, type WorldOptions } from '../support/world.ts';
import { launch, linkTo, originOf } from './browser.ts';

const DESKTOP = { width: 1360, height: 860 };
const PHONE = { width: 390, height: 800 };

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
    context.setDefaultTimeout(30_000);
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

export async function expectAccessible(page: Page): Promise<void> {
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
  await expect
    .poll(() => page.evaluate('document.documentElement.scrollWidth'), {
      timeout: 30_000,
      message: `The width of ${name}`,
    })
    .toBeLessThanOrEqual(PHONE.width);
  await page.setViewportSize(DESKTOP);
}

export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true });
export const link = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('link', { name, exact: true });
export const sees = (scope: Page | Locator, text: string | RegExp) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function confirmByPassphrase(page: Page, passphrase = PASSPHRASE): Promise<void> {
  const dialog = page.getByRole('dialog', { name: 'Confirm that it is you' });
  await dialog.getByLabel('Passphrase', { exact: true }).fill(passphrase);
  await page.keyboard.press('Enter');
}
