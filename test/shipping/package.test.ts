import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { projectRoot } from '../../lab/tools.ts';
import { playMainJob } from '../main-job.ts';
import { expect, labTest } from '../support/index.ts';
import { longCommand } from './support.ts';

const test = labTest({ controller: false });

/** Each gives what to hand to `npm install`. */
const origins: Record<string, (folder: string) => Promise<string>> = {
  async 'npm pack'(folder) {
    await longCommand('npm', ['pack', '--pack-destination', folder], projectRoot);
    return join(folder, (await readdir(folder)).find((name) => name.endsWith('.tgz')) ?? '');
  },
  // What is committed, as anyone who clones would get it.
  async 'a Git URL'() {
    const commit = await longCommand('git', ['rev-parse', 'HEAD'], projectRoot);
    return `git+${pathToFileURL(projectRoot).href.replace(/\/$/, '')}#${commit.trim()}`;
  },
};

test.for(Object.entries(origins))(
  'installed from %s outside the checkout, it does the main job',
  { timeout: 15 * 60_000 },
  async ([, origin], { cluster, git, registry, folder, startController }) => {
    const project = join(folder, 'project');
    await mkdir(project);
    await writeFile(join(project, 'package.json'), '{}');
    await longCommand(
      'npm',
      ['install', '--prefer-offline', '--no-audit', '--no-fund', await origin(folder)],
      project,
    );

    const bin = join(project, 'node_modules', '.bin', 'fairlead');
    expect(await longCommand(bin, ['install', '--export', '--image=fairlead:test'], folder)).toContain(
      'kind: Deployment',
    );
    expect(await readdir(join(project, 'node_modules/fairlead/dist/ui/page'))).toContain('main.js');
    const chart = join(project, 'node_modules/fairlead/deploy/chart');
    expect(await longCommand('helm', ['template', chart, '--set=image=fairlead:test'], folder)).toContain(
      'kind: Deployment',
    );
    await startController({ bin });
    await playMainJob({ cluster, git, registry });
  },
);
