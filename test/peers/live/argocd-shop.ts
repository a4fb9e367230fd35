/** A shop of one Deployment, which the real Argo CD deploys and whose image Fairlead follows. */
import { application } from '../../../lab/argocd.ts';
import { ChartServer, chartFiles, type LabChart } from '../../../lab/charts.ts';
import type { LiveObject } from '../../../lab/kube-client.ts';
import { ARGO_NAMESPACE, type ArgoPart, startArgoCd } from '../../../lab/peers/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, deployment, type Git, imageOf, labTest, secret, toYaml } from '../../support/index.ts';
import { labPart } from '../../support/lab-directory.ts';

const A_DAY = 24 * 3600;

/** Neither Argo CD nor Fairlead polls within a test's patience, so all that happens is a reaction. */
export function besideArgo(parts: readonly ArgoPart[], flags: readonly string[] = []) {
  return labTest({
    args: ['--controllers=argocd', '--application-namespaces=*', '--argocd-interval=10000h', ...flags],
    privateCluster: {},
  }).extend<{ charts: ChartServer; shop: Shop }>({
    charts: [
      async ({ fileLab }, use) => {
        const charts = await ChartServer.start();
        const argo = await startArgoCd({
          cluster: fileLab.address,
          reaches: [(await labPart('gitea')).url, charts.url],
          args: [
            '--application-namespaces=*',
            `--app-resync=${A_DAY}`,
            '--app-resync-jitter=0',
            '--self-heal-timeout-seconds=1',
          ],
          parts,
        });
        await use(charts);
        await argo.stop();
        await charts.stop();
      },
      { scope: 'file' },
    ],
    shop: async ({ cluster, git, charts }, use) => {
      await using registry = await StandInRegistry.start();
      await use(await new Shop(cluster, git, registry, charts).create());
    },
  });
}

export class Shop {
  readonly cluster: Cluster;
  readonly git: Git;
  readonly registry: StandInRegistry;
  readonly charts: ChartServer;
  readonly image: string;

  constructor(cluster: Cluster, git: Git, registry: StandInRegistry, charts: ChartServer) {
    this.cluster = cluster;
    this.git = git;
    this.registry = registry;
    this.charts = charts;
    this.image = `${registry.host}/cart`;
  }

  /** Pushes the Deployment at 1.0.0 as `chart`, `overlay` and `plugin`. Each can set the label `color`. */
  async create(): Promise<this> {
    const { cluster, git, image } = this;
    this.registry.push('cart', '1.0.0');
    const script = toYaml(this.cart(`$ARGOCD_ENV_IMAGE`, '$ARGOCD_ENV_COLOR'));
    await git.push({
      ...chartFiles(this.chart, 'chart'),
      'values/prod.yaml': 'color: red\n',
      'overlay/cart.yaml': this.cart(`${image}:1.0.0`),
      'overlay/kustomization.yaml': { resources: ['cart.yaml'] },
      'plugin/generate.sh': `: "\${ARGOCD_ENV_IMAGE:=${image}:1.0.0}" "\${ARGOCD_ENV_COLOR:=red}"\ncat <<END\n${script}END\n`,
    });
    const login = (type: string) =>
      secret(
        cluster.name(type),
        { url: git.url, ...git.credentials },
        { namespace: ARGO_NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': type } },
      );
    await cluster.apply(login('repository'), login('repository-write'));
    return this;
  }

  get chart(): LabChart {
    const cart = this.cart('{{ .Values.image.name }}:{{ .Values.image.tag }}', '{{ .Values.color }}');
    const values = { color: 'red', image: { name: this.image, tag: '1.0.0' } };
    return {
      name: this.cluster.namespace,
      version: '1.0.0',
      files: { 'values.yaml': values, 'templates/cart.yaml': cart },
    };
  }

  cart(image: string, color = 'red', spec?: Record<string, unknown>): KubeObject {
    return deployment('cart', image, spec, { labels: { color } });
  }

  source(path: string, more?: object): object {
    return { repoURL: this.git.url, targetRevision: 'main', path, ...more };
  }

  /** An Application in the test's namespace that syncs by itself. Annotations omit the prefix. */
  app(spec: object, annotations?: Record<string, string>, name = 'shop'): KubeObject {
    const { namespace } = this.cluster;
    const { status: _madeUp, ...app } = application(name, {
      namespace,
      annotations: annotations && { 'image-list': `cart=${this.image}`, ...annotations },
    });
    const destination = { name: 'in-cluster', namespace };
    return { ...app, spec: { project: 'default', destination, syncPolicy: { automated: {} }, ...spec } };
  }

  /** Publishes a tag, and tells Fairlead as a registry's webhook would. */
  async release(tag: string, app: KubeObject): Promise<string> {
    const digest = this.registry.push('cart', tag);
    await this.cluster.requestReconcile(app);
    return digest;
  }

  /** What a Git webhook does. */
  async refresh(app: KubeObject): Promise<void> {
    await this.cluster.patch(app, { metadata: { annotations: { 'argocd.argoproj.io/refresh': 'normal' } } });
  }

  async sync(app: KubeObject): Promise<void> {
    await this.cluster.patch(app, { operation: { initiatedBy: { username: 'ann' }, sync: {} } });
  }

  untilDeployed(version: string): Promise<LiveObject> {
    const wanted = `${this.image}:${version}`;
    const isObserved = (live: LiveObject) =>
      imageOf(live) === wanted && live.status?.observedGeneration === live.metadata.generation;
    return this.cluster.until(deployment('cart'), isObserved, wanted);
  }

  untilSynced(app: KubeObject): Promise<LiveObject> {
    const isSynced = ({ status }: LiveObject) =>
      valueAt(status, 'sync', 'status') === 'Synced' && valueAt(status, 'health', 'status') === 'Healthy';
    return this.cluster.until(app, isSynced, 'Synced and Healthy');
  }

  /** The reasons of Fairlead's events, without Argo CD's own. */
  async reasons(app: KubeObject): Promise<string[]> {
    const reasons = (await this.cluster.events(app)).map(({ reason }) => reason);
    return reasons.filter((reason) => !/^(Resource|Operation|Status)/.test(reason));
  }
}
