import { gatesWithoutEffect } from '../../api/flux-flags/gates.ts';
import { describeError } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import { requireTool } from '../../clients/exec/tools.ts';
import type { ControllerName, RunFlags } from './options.ts';

const programs: Record<ControllerName, readonly string[]> = {
  source: ['git'],
  kustomize: ['kustomize', 'sops'],
  helm: ['helm'],
  image: ['git'],
  argocd: ['git', 'helm', 'kustomize'],
  notification: [],
};

/** Logs missing programs and ignored flags. A missing program fails only the objects that need it. */
export function logStartupNotices(flags: RunFlags, log: Logger): void {
  const { controllers, featureGates = {} } = flags;
  for (const program of new Set(controllers.flatMap((name) => programs[name]))) {
    try {
      requireTool(program);
    } catch (error) {
      log.warn({}, describeError(error));
    }
  }
  const gates = gatesWithoutEffect.filter((name) => name in featureGates);
  const withoutEffect = [...(flags.withoutEffect ?? []), ...gates.map((name) => `--feature-gates=${name}`)];
  if (withoutEffect.length > 0)
    log.info({ flags: withoutEffect }, "These flags of Flux's have no effect here");
}
