import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Generous, for crowded machines. A wait gives up well before this, and says what it saw.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // Most tests wait on other processes, so even two cores carry several files.
    maxWorkers: 3,
  },
});
