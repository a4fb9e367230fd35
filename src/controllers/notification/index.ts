import type { RequestListener } from 'node:http';
import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { WebhookServer } from '../../engine/webhooks/server.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { alerts } from './alert/alert.ts';
import { providers } from './providers/provider.ts';
import { mirrorEndpoints } from './receiver/endpoints.ts';
import { answerUnrouted, receivers } from './receiver/receiver.ts';

type Listener = { handler?: RequestListener | undefined };

interface NotificationServices {
  env: Environment;
  mirrors: Mirrors;
  flags: { controllers: readonly string[]; rateLimitInterval: number; enableLeaderElection?: boolean };
  receiverListener: Listener | undefined;
  eventsListener?: Listener | undefined;
}

export function loops({
  env,
  mirrors,
  flags,
  receiverListener,
  eventsListener,
}: NotificationServices): LoopDefinition[] {
  const webhooks = new WebhookServer(env.log, (path) => answerUnrouted(env, path));
  if (receiverListener) receiverListener.handler = webhooks.handler;
  if (eventsListener) eventsListener.handler = onFirstEvent(env);
  // Only an installed instance has such slices. That has a leader, and may list them only as a cluster admin.
  const isClusterAdmin = !env.settings.namespaces.exactNames && !servesOnlyArgo(flags.controllers);
  if (receiverListener && flags.enableLeaderElection && isClusterAdmin) mirrorEndpoints(env);
  return [
    receivers(env, webhooks, mirrors),
    alerts(env, mirrors, flags.rateLimitInterval),
    providers(mirrors),
  ];
}

/** Most clusters have no other controller that posts events, so the server is loaded when one arrives. */
function onFirstEvent(env: Environment): RequestListener {
  let server: Promise<RequestListener> | undefined;
  return (request, response) => {
    server ??= import('./events/server.ts').then(({ eventServer }) => eventServer(env));
    void server.then((handle) => handle(request, response));
  };
}
