import type { Page } from 'playwright-core';
import { PASSPHRASE } from '../support/world.ts';
import { button } from './rig.ts';

export async function addAuthenticator(page: Page) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('WebAuthn.enable');
  await devTools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
}

export async function setPassphrase(page: Page, passphrase: string) {
  await page.getByLabel('New passphrase').fill(passphrase);
  await page.getByLabel('The same again').fill(passphrase);
  await button(page, 'Set the passphrase').click();
}

export async function takeSecret(page: Page): Promise<string> {
  const secret = await page.getByRole('dialog').locator('output').textContent();
  await button(page, 'Done').click();
  return secret!;
}

export async function signIn(page: Page, name: string) {
  await page.getByLabel('Name').fill(name);
  await page.getByLabel('Passphrase', { exact: true }).fill(PASSPHRASE);
  await button(page, 'Sign in').click();
}
