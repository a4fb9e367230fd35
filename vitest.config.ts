import { defineConfig } from 'vitest/config';
import { noMetadataServices } from './lab/clouds/metadata.ts';

/**
 * These restart the controller, start clusters of their own, or run the command line again and again. So that the
 * main suite stays short, it tests Flux's kinds through the scenarios, and their other lab tests are here too.
 */
const heavy = [
  'test/**/*.heavy.test.ts',
  'test/{lab,limits,inspect/checkout,refactoring}/**/!(*.unit).test.ts',
  'test/controllers/{helm,image,kustomize,source}/**/!(*.unit).test.ts',
  'test/cli/diff.test.ts',
];
/** These need no lab, no build and no program from `environment.yml`. */
const unit = ['test/**/*.unit.test.ts'];
const all = ['test/**/*.test.ts'];
const withOwnScript = ['test/{conformance,peers/live,services,shipping,ui/browser}/**'];

/** By `--mode`. With none, any file can be named. */
const suites: Record<string, { include: string[]; exclude?: string[] }> = {
  main: { include: all, exclude: [...heavy, ...withOwnScript] },
  heavy: { include: heavy },
  unit: { include: unit },
  services: { include: ['test/services/**/*.test.ts'] },
  peers: { include: ['test/peers/**/*.test.ts'] },
};

export default defineConfig(({ mode }) => ({
  test: {
    ...(suites[mode] ?? { include: all }),
    // Without the setup, a misfiled unit test finds neither the lab nor its programs, and fails.
    globalSetup: [
      ...(mode === 'peers' ? ['test/peers/live/global-setup.ts'] : []),
      ...(mode === 'services' ? ['test/services/global-setup.ts'] : []),
      ...(mode === 'unit' ? [] : ['test/support/global-setup.ts']),
    ],
    env: noMetadataServices,
    // Loading the sources again for each file would take longer than the unit tests themselves.
    isolate: mode !== 'unit',
    // Generous, for crowded machines. A wait gives up well before this, and says what it saw.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // Most tests wait on other processes, so even two cores carry several files.
    maxWorkers: 3,
    // Scenarios of the peers' suite that share a cluster.
    maxConcurrency: 16,
  },
}));
