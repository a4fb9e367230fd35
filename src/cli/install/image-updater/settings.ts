/** Sorts what Image Updater is set to do: what an instance can adopt, what has no effect, and what needs a step. */
import { servesOnlyArgo } from '../../../api/argo-kinds.ts';
import { podSettingsOf } from '../../../api/flux-flags/pod.ts';
import { hasNoEffect, updaterBooleans, updaterVariables } from '../../../api/image-updater-flags.ts';
import { Failure, failuresOf } from '../../../base/failure.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import {
  flagOf,
  isBefore,
  UPDATER_PROGRAM,
  type UpdaterProcess,
} from '../../../inspect/cluster/image-updater/process.ts';
import type { ClusterReader } from '../cluster.ts';
import { checkTexts } from '../file-findings.ts';
import { type FileFlag, fileFlags, formatKeyRef, settingFor } from '../file-flags.ts';
import type { Instance } from '../instance.ts';
import { mountedFiles } from '../mounted-files.ts';
import type { ReplacedPod } from '../pod-findings.ts';
import { registryWebhooksServiceName, WEBHOOK_SECRET } from '../registry-webhooks.ts';
import { parseRunArgs } from '../settings.ts';
import { fileAt, portRegistriesConf, readMounted } from './files.ts';
import { adoptScope, type ReplacedUpdater, SCOPE_FLAGS } from './scope.ts';

/** Image Updater's flags that mean the same here, each with Fairlead's name. */
const SAME: Readonly<Record<string, string>> = {
  interval: 'argocd-interval',
  ...Object.fromEntries(
    ['dry-run', ...['email', 'sign-off', 'user'].map((one) => `git-commit-${one}`)].map((name) => [
      name,
      name,
    ]),
  ),
};
const DEFAULT_PATHS = {
  'registries-conf': '/app/config/registries.conf',
  'commit-template': '/app/config/commit.template',
};
/** Each has a step of its own below. */
const HANDLED =
  /^(?:argocd-namespace|registries-conf-path|git-commit-(?:message-path|method|signing-.*)|.*webhook.*)$/;
/** The upstream manifests and the chart mount these, whether or not they hold anything. */
const STANDARD_MOUNTS = [
  '/app/config',
  '/app/config/ssh',
  '/app/config/tls',
  '/app/.ssh',
  '/app/ssh-keys/id_rsa',
];

/** Something that is lost unless the user acts. Giving or unsetting one of `decidedBy` ends it. */
export interface Step {
  failure: Failure;
  decidedBy: readonly string[];
  /** Updates go on without it. */
  isOptional?: boolean;
}

export class UpdaterSettings {
  readonly adopted = new Map<string, ReadonlyArray<string | true>>();
  readonly notes: string[] = [];
  readonly withoutEffect: string[] = [];
  readonly steps: Step[] = [];
  /** Variables and paths that an adopted setting or a step accounts for. */
  readonly #accounted: string[] = [];
  readonly #kube: ClusterReader;
  readonly #replaced: ReplacedUpdater;
  readonly #process: UpdaterProcess;
  readonly #instance: Instance;

  private constructor(kube: ClusterReader, replaced: ReplacedUpdater, instance: Instance) {
    this.#kube = kube;
    this.#replaced = replaced;
    this.#process = replaced.process;
    this.#instance = instance;
  }

  static async read(
    kube: ClusterReader,
    replaced: ReplacedUpdater,
    instance: Instance,
  ): Promise<UpdaterSettings> {
    const settings = new UpdaterSettings(kube, replaced, instance);
    const { adopted, notes, lost } = adoptScope(replaced, instance);
    for (const [name, value] of adopted) settings.adopted.set(name, [value]);
    settings.notes.push(...notes);
    if (lost) settings.steps.push({ failure: lost, decidedBy: ['application-namespaces'] });
    settings.#adoptFlags();
    await settings.#adoptArgoNamespace();
    await settings.#adoptFile('registries-conf');
    await settings.#adoptFile('commit-template');
    settings.#adoptSigning();
    await settings.#adoptWebhooks();
    await settings.#checkSshConfig();
    const variables = Object.entries(settings.pod.settings.portable).map(
      ([name, value]) => `${name}=${value}`,
    );
    // Its proxy would also take the other controllers' requests.
    if (variables.length > 0 && servesOnlyArgo(instance.flags.controllers))
      settings.adopted.set('env', variables);
    return settings;
  }

  /** What its Pod has beyond all this. */
  get pod(): ReplacedPod {
    const { deployment } = this.#process;
    const all = podSettingsOf(deployment, UPDATER_PROGRAM);
    const known = [...Object.values(updaterVariables), 'ARGOCD_LOGLEVEL', ...this.#accounted];
    const holdsKnown = (folder: string) =>
      this.#accounted.some((path) => `${path}/`.startsWith(`${folder}/`));
    const mounts = all.mounts.filter((path) => !STANDARD_MOUNTS.includes(path) && !holdsKnown(path));
    return {
      deployment,
      settings: { ...all, mounts, variables: all.variables.filter((name) => !known.includes(name)) },
    };
  }

  #lose(message: string, fix: string, ...decidedBy: string[]): void {
    this.steps.push({ failure: new Failure('FlagLost', `Image Updater ${message}`, { fix }), decidedBy });
  }

  /** `theirs` is Image Updater's flag, and `ours` Fairlead's. */
  #adopt(theirs: string, ours = theirs): void {
    const fix = `Give --${ours} after "--", or add --unset=${ours}`;
    const value = flagOf(this.#process, theirs);
    if (this.#process.unreadable.has(theirs))
      this.#lose(`gets --${theirs} from a source that wasn't read`, fix, ours);
    const isBoolean = updaterBooleans.includes(theirs);
    if (!value || (isBoolean && value === 'false')) return;
    const [refusal] = failuresOf(() => parseRunArgs([isBoolean ? `--${ours}` : `--${ours}=${value}`]));
    if (refusal)
      this.#lose(`has --${theirs}=${value}, which can't be adopted: ${refusal.message}`, fix, ours);
    else this.adopted.set(ours, [isBoolean || value]);
  }

  #adoptFlags(): void {
    for (const [theirs, ours] of Object.entries(SAME)) this.#adopt(theirs, ours);
    if (this.#process.unreadable.has('watch-namespaces') && !isBefore(this.#process, 1, 2)) {
      const fix = 'Give --watch-namespaces, or add --unset=watch-namespaces for all namespaces';
      this.#lose("gets --watch-namespaces from a source that wasn't read", fix, 'watch-namespaces');
    }
    if (this.adopted.has('dry-run') && `${this.#instance.flags.controllers}` !== 'argocd') {
      this.adopted.delete('dry-run');
      this.#lose(
        'only does a dry run, and this instance would write',
        'Add --controllers=argocd, or --unset=dry-run',
        'dry-run',
      );
    }
    if (flagOf(this.#process, 'git-commit-method') === 'api') {
      const fix =
        'If commits must be signed, add --git-signing-secret. Otherwise add --unset=git-signing-secret';
      this.#lose(
        "commits through GitHub's API, which signs for it, and Fairlead pushes with Git",
        fix,
        'git-signing-secret',
      );
    }
    // There it means one run and no more.
    if (
      /^0+[a-z]*$/.test(flagOf(this.#process, 'interval') ?? '') ||
      flagOf(this.#process, 'once') === 'true'
    ) {
      this.adopted.delete('argocd-interval');
      this.#lose('runs only once', 'Give --argocd-interval after "--"', 'argocd-interval');
    }
    // No values, since some are secrets.
    for (const name of this.#process.flags.keys()) {
      if (hasNoEffect(name)) this.withoutEffect.push(`--${name}`);
      else if (!Object.hasOwn(SAME, name) && ![...SCOPE_FLAGS, 'once'].includes(name) && !HANDLED.test(name))
        this.#lose(`has --${name}, which Fairlead lacks`, 'If nothing needs it, use --force');
    }
  }

  async #adoptArgoNamespace(): Promise<void> {
    // That flag gives an instance with only Roles the Secrets there, which must be asked for.
    if (this.#instance.confinedTo) return;
    const namespace = flagOf(this.#process, 'argocd-namespace') || this.#process.namespace;
    if (namespace === this.#instance.flags.argocdNamespace) return;
    const settings = { apiVersion: 'v1', kind: 'ConfigMap', name: 'argocd-cm', namespace };
    if (await unlessForbidden(this.#kube.get(settings))) this.adopted.set('argocd-namespace', [namespace]);
  }

  /** It is copied, so that it outlives Image Updater's ConfigMap. */
  async #adoptFile(flag: keyof typeof DEFAULT_PATHS & FileFlag): Promise<void> {
    const { runFlag } = fileFlags[flag];
    const given = flagOf(this.#process, runFlag);
    const path = given ?? DEFAULT_PATHS[flag];
    const fix = `Give --${flag}=FILE, or add --unset=${flag}`;
    this.#accounted.push(path);
    const file = fileAt(this.#process, path);
    if (!file || (file === 'elsewhere' && !given)) return;
    const isPublic = file !== 'elsewhere' && file.kind === 'ConfigMap';
    let text = isPublic ? await readMounted(this.#kube, this.#process.namespace, file) : undefined;
    if (text === undefined)
      return this.#lose(`reads ${path}, which can't be copied from a ConfigMap`, fix, flag, runFlag);
    if (text.trim() === '') return;
    if (flag === 'registries-conf') {
      const ported = portRegistriesConf(text, this.#replaced);
      text = ported.text;
      this.#accounted.push(...ported.accounted);
      if (!this.#instance.settings.has(flag)) this.notes.push(...ported.notes);
    }
    if (this.#instance.settings.has(runFlag)) return;
    const setting = settingFor({ text });
    const [fault] = failuresOf(() =>
      checkTexts({ ...this.#instance, files: mountedFiles(new Map([[flag, [setting]]])) }),
    );
    if (fault) this.#lose(`has a ${path} that can't be adopted: ${fault.message}`, fix, flag);
    else this.adopted.set(flag, [setting]);
  }

  #adoptSigning(): void {
    const { namespace, unreadable } = this.#process;
    const key = flagOf(this.#process, 'git-commit-signing-key');
    const decidedBy = ['git-signing-secret', 'git-commit-signing-key'];
    if (
      (!key && !unreadable.has('git-commit-signing-key')) ||
      this.#instance.settings.has('git-commit-signing-key')
    )
      return;
    const home = this.#instance.namespace;
    const file = key?.startsWith('/') ? fileAt(this.#process, key) : undefined;
    this.#accounted.push(key ?? '');
    if (typeof file !== 'object' || file.kind !== 'Secret') {
      const fix = `Put the private key into a Secret in ${home}, for GnuPG as "gpg --armor --export-secret-keys" prints it, and add --git-signing-secret=NAME#KEY`;
      this.#lose('signs its commits, with a key that is in no Secret', fix, ...decidedBy);
    } else if (namespace === home) this.adopted.set('git-signing-secret', [formatKeyRef(file)]);
    else {
      const fix = `Add "-n ${namespace}". Or copy that Secret to ${home}, and add --git-signing-secret=${formatKeyRef(file)}`;
      this.#lose(
        `signs its commits with the Secret ${namespace}/${file.name}, which a Pod in ${home} can't mount`,
        fix,
        ...decidedBy,
      );
    }
  }

  async #adoptWebhooks(): Promise<void> {
    if (flagOf(this.#process, 'enable-webhook') !== 'true') return;
    const home = this.#instance.namespace;
    const route = `Point the registries' webhooks, or their Ingress, at the Service ${home}/${registryWebhooksServiceName(this.#instance)}, which serves HTTP unless the Secret argocd-image-updater-tls is beside it`;
    const secret = { apiVersion: 'v1', kind: 'Secret', name: WEBHOOK_SECRET, namespace: home };
    const keys = Object.keys((await unlessForbidden(this.#kube.get(secret)))?.data ?? {});
    if (keys.some((key) => key.startsWith('webhook.'))) {
      this.#adopt('enable-webhook');
      this.#adopt('webhook-ratelimit-allowed');
      this.notes.push(route);
      if (flagOf(this.#process, 'webhook-require-secret') === 'false')
        this.notes.push('--webhook-require-secret=false is not adopted, so each registry needs a secret');
      return;
    }
    // A port that takes requests with no secret is never adopted.
    const message = 'Image Updater takes webhooks, and this instance would only poll the registries';
    const fix = `Put their secrets into the Secret ${home}/${WEBHOOK_SECRET}, and add "-- --enable-webhook". ${route}`;
    this.steps.push({
      failure: new Failure('WebhooksLost', message, { fix }),
      decidedBy: ['enable-webhook'],
      isOptional: true,
    });
  }

  async #checkSshConfig(): Promise<void> {
    const file = fileAt(this.#process, '/app/.ssh/config');
    if (typeof file !== 'object' || !(await readMounted(this.#kube, this.#process.namespace, file))?.trim())
      return;
    const message = `Image Updater has an SSH configuration in the ${file.kind} ${file.name}, and Fairlead reads none`;
    const fix =
      'If a Git server needs older algorithms, give --ssh-hostkey-algos or --ssh-kex-algos after "--"';
    const decidedBy = ['ssh-hostkey-algos', 'ssh-kex-algos'];
    this.steps.push({
      failure: new Failure('PodSettingLost', message, { fix }),
      decidedBy,
      isOptional: true,
    });
  }
}
