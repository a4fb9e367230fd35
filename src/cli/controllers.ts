import type { Mirrors } from '../base/mirrors.ts';
import { grants } from '../grants/grant.ts';
import { imageScanning } from '../images/scanning.ts';
import type { Environment } from '../runtime/environment.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import type { ControllerName, RunFlags } from './run/options.ts';
import type { Listener } from './run/servers.ts';

/** What `fairlead run` has prepared when it starts to lead. */
export interface Host {
  flags: RunFlags;
  env: Environment;
  mirrors: Mirrors;
  /** A folder for caches. Each user keeps to a subfolder of its own. */
  storagePath: string;
  /** Open if the `source` controller runs. Set its `handler`. */
  storageListener: Listener | undefined;
  /** Open if the `notification` controller runs. Set its `handler`. */
  receiverListener: Listener | undefined;
}

/** The mechanisms that controllers share, made once. */
function sharedServices(host: Host) {
  return {
    ...host,
  };
}

type Services = ReturnType<typeof sharedServices>;

/** Each controller is given what it needs here, and nowhere else do they meet. */
const controllers: Record<ControllerName, (services: Services) => LoopDefinition[]> = {
  source: () => [],

  kustomize: () => [],

  helm: () => [],

  image: (services) => [...imageScanning(services)],

  argocd: () => [],

  notification: () => [],
};

export function loopDefinitions(host: Host): LoopDefinition[] {
  const services = sharedServices(host);
  return [grants, ...host.flags.controllers.flatMap((name) => controllers[name](services))];
}
