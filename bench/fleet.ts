import type { GiteaAddress } from '../lab/gitea.ts';
import type { LiveObject } from '../lab/kube-client.ts';
import { imageOf } from '../lab/objects.ts';
import { Repository } from '../lab/repository.ts';
import type { KubeObject } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import { type Application, applications, deploymentFile, filesOf } from './applications.ts';
import { type FirstSync, firstSync } from './first-sync.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Options } from './session.ts';

const source = { kind: 'GitRepository', name: 'fleet', ...platform };

/** A cluster in which one repository's applications are deployed, each by its own Kustomization. */
export interface Fleet extends AsyncDisposable {
  rig: Rig;
  gitea: GiteaAddress;
  git: Repository;
  source: KubeObject;
  owners: readonly KubeObject[];
  others: readonly KubeObject[];
  first: FirstSync;
  /** Calls the repository's webhook. */
  notify(): Promise<void>;
  /** Commits an image that no application has had, and returns it. */
  bump(application: Application): Promise<string>;
  untilLive(application: Application, image: string): Promise<void>;
  /** Waits until every Kustomization has recorded the newest commit, and the writes have ended. */
  untilSettled(): Promise<void>;
}

export async function openFleet(options: Options): Promise<Fleet> {
  const rig = await Rig.start(options);
  return rig.prepare(async () => {
    const all = applications(options.size);
    const gitea = await rig.startGitea();
    const git = await new Repository(gitea, source.name).create();
    await git.commit(filesOf(all));
    const repository = make.gitRepository(source.name, git.url, {}, platform);
    const owners = all.map(({ name, namespace, path }) =>
      make.kustomization(name, { sourceRef: source, path, wait: true }, { namespace }),
    );
    await rig.create([repository, ...owners]);
    let bumps = 0;
    return {
      rig,
      gitea,
      git,
      source: repository,
      owners,
      others: [repository],
      first: await firstSync(rig, 'Kustomization', all.length),
      notify: await rig.webhook('git', [source]),
      async bump(application) {
        const image = `registry.example.com/${application.name}:2.0.${bumps++}`;
        await git.commit(deploymentFile(application, image));
        return image;
      },
      untilLive: ({ name, namespace }, image) =>
        rig.until(make.ref('Deployment', name, namespace), (live) => imageOf(live) === image),
      async untilSettled() {
        const revision = `main@sha1:${await git.head()}`;
        const isCurrent = (live: LiveObject) =>
          isReady(live) && live.status?.lastAppliedRevision === revision;
        await rig.untilMany({ kind: 'Kustomization' }, all.length, isCurrent);
        await rig.untilQuiet();
      },
      [Symbol.asyncDispose]: () => rig[Symbol.asyncDispose](),
    };
  });
}
