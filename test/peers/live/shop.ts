import { chartFiles } from '../../../lab/charts.ts';
import { conditionIn, currentReady } from '../../../lab/objects.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import {
  type Cluster,
  deployment,
  expect,
  type Git,
  helmRelease,
  imageOf,
  type LiveObject,
  ref,
} from '../../support/index.ts';

/** Workloads in the folder `shop` of a repository: one plain Deployment, and one from each HelmRelease. */
export class Shop {
  readonly #cluster: Cluster;
  readonly #git: Git;
  readonly #releases: readonly string[];

  /** The GitRepository `shop` must name `git`, and a Kustomization must apply the folder. */
  constructor(cluster: Cluster, git: Git, releases: readonly string[]) {
    this.#cluster = cluster;
    this.#git = git;
    this.#releases = releases;
  }

  async release(version: string): Promise<void> {
    await this.commit(version);
    await this.untilReleased(version);
  }

  /** Commits a version of the chart and of the plain Deployment, and waits until all Deployments have its image. */
  async commit(version: string): Promise<void> {
    const image = `app:${version}`;
    const spec = {
      chart: { spec: { chart: 'web', sourceRef: { kind: 'GitRepository', name: 'shop' } } },
      upgrade: { remediation: { retries: 3 } },
    };
    const files = { 'templates/web.yaml': deployment('{{ .Release.Name }}', image) };
    await this.#git.push({
      ...chartFiles({ name: 'web', version, files }),
      'shop/all.yaml': [deployment('cart', image), ...this.#releases.map((name) => helmRelease(name, spec))],
    });
    for (const name of ['cart', ...this.#releases])
      await this.#cluster.until(deployment(name), (live) => imageOf(live) === image, image);
  }

  /** Not `untilReady`, whose rules Flux breaks for a moment after each upgrade. */
  async untilReleased(version: string): Promise<void> {
    const isReleased = (live: LiveObject) =>
      currentReady(live)?.status === 'True' &&
      !conditionIn(live, 'Reconciling') &&
      valueAt(listAt(live.status, 'history')[0], 'chartVersion') === version;
    for (const name of this.#releases)
      await this.#cluster.until(ref('HelmRelease', name), isReleased, version);
  }

  /** The statuses of each release's revisions, oldest first. */
  async expectHistory(statuses: readonly string[]): Promise<void> {
    const records = (await this.#cluster.list('Secret')).map(({ metadata }) => metadata.labels);
    for (const name of this.#releases)
      expect(
        records.filter((labels) => labels?.name === name).map((labels) => labels?.status),
        name,
      ).toEqual(statuses);
  }
}
