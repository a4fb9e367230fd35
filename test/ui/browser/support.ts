// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads what a fixture needs from this pattern.
import type { Browser, Locator, Page } from 'playwright-core';
import { startBrowser } from '../../../lab/browser.ts';
import { expect, type labTest } from '../../support/index.ts';

/** Adds the fixtures `browser` and `page`. */
export const withPage = (test: ReturnType<typeof labTest>) =>
  test.extend<{ browser: Browser; page: Page }>({
    browser: [
      async ({}, use) => {
        const browser = await startBrowser();
        await use(browser);
        await browser.close();
      },
      { scope: 'file' },
    ],
    /** Whatever else a test checks, the page throws nothing, breaks no rule of its policy and asks no other host. */
    page: async ({ browser }, use) => {
      const context = await browser.newContext({ viewport: { width: 1440, height: 860 } });
      context.setDefaultTimeout(90_000);
      const faults: string[] = [];
      context.on('weberror', (error) => faults.push(error.error().message));
      context.on(
        'console',
        (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
      );
      context.on(
        'request',
        (call) => new URL(call.url()).hostname !== '127.0.0.1' && faults.push(call.url()),
      );
      await use(await context.newPage());
      await context.close();
      expect(faults).toEqual([]);
    },
  });

export const card = (page: Page, name: string) => page.getByRole('main').getByRole('link', { name });
export const section = (page: Page, name: string) =>
  page.getByRole('complementary').getByRole('region', { name });
export const textOf = (locator: Locator) => expect.poll(() => locator.innerText());
