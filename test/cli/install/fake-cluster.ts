import { Command } from 'commander';
import { matchesSelector, parseSelector } from '../../../src/api/selectors.ts';
import { formatRef, type KubeObject, refOf } from '../../../src/base/objects.ts';
import { installCommands, withFalseAsUnset } from '../../../src/cli/commands/install.ts';
import { runCommand } from '../../../src/cli/commands/run.ts';
import { normalizeBooleanFlags } from '../../../src/cli/flags.ts';
import type { ClusterReader } from '../../../src/cli/install/cluster.ts';
import { type Plan, planInstall } from '../../../src/cli/install/plan.ts';
import { type InstallRequest, installRequest } from '../../../src/cli/install/settings.ts';

/** Parses the arguments of `fairlead install` with that command's options. */
export function requestOf(args: readonly string[]): InstallRequest {
  const parser = new Command().exitOverride().argument('[run flags...]');
  for (const option of installCommands.find((one) => one.name() === 'install')?.options ?? [])
    parser.addOption(option);
  const argv = withFalseAsUnset(['node', 'fairlead', 'install', ...args]);
  parser.parse(normalizeBooleanFlags(argv, { commands: [...installCommands, runCommand] }).slice(3), {
    from: 'user',
  });
  return installRequest(parser.opts(), parser.args);
}

/** Objects in memory, for `install` to plan against. */
export class FakeCluster implements ClusterReader {
  readonly objects = new Map<string, KubeObject>();

  get: ClusterReader['get'] = async (ref) => this.objects.get(formatRef(ref));

  list: ClusterReader['list'] = async ({ kind }, { namespace, labelSelector = '' } = {}) =>
    [...this.objects.values()].filter(
      ({ metadata, ...object }) =>
        object.kind === kind &&
        (namespace ?? metadata.namespace) === metadata.namespace &&
        matchesSelector(metadata.labels, parseSelector(labelSelector)),
    );

  /** No account has rights here, so only a Flux in a trusted namespace counts. */
  create: ClusterReader['create'] = async (review) => ({ ...review, status: { allowed: false } });

  put(...objects: KubeObject[]): void {
    for (const object of objects) this.objects.set(formatRef(refOf(object)), object);
  }

  /** Carries the plan out, unless it has findings. */
  async install(args: readonly string[] | string): Promise<Plan> {
    const plan = await planInstall(this, requestOf(typeof args === 'string' ? args.split(' ') : args));
    if (plan.findings.length > 0) return plan;
    for (const ref of [...plan.found.objects, ...plan.rootRbacToRemove]) this.objects.delete(formatRef(ref));
    this.put(...plan.manifests);
    return plan;
  }
}
