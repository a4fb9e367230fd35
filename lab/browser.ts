import { type Browser, chromium } from 'playwright-core';
import { requireTool } from '../src/clients/exec/tools.ts';

/** Starts the Chromium on PATH, headless and with no network access beyond loopback. */
export function startBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: requireTool('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
