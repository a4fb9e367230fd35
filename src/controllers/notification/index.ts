import type { RequestListener } from 'node:http';
import type { Mirrors } from '../../base/mirrors.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { alerts } from './alert/alert.ts';
import { providers } from './providers/provider.ts';
import { isInAnyStatus, receivers } from './receiver/receiver.ts';
import { WebhookServer } from './receiver/server.ts';

interface NotificationServices {
  env: Environment;
  mirrors: Mirrors;
  flags: { rateLimitInterval: number };
  receiverListener: { handler?: RequestListener | undefined } | undefined;
}

export function loops({ env, mirrors, flags, receiverListener }: NotificationServices): LoopDefinition[] {
  const webhooks = new WebhookServer(env.log, (path) => isInAnyStatus(env, path));
  if (receiverListener) receiverListener.handler = webhooks.handler;
  return [
    receivers(env, webhooks, mirrors),
    alerts(env, mirrors, flags.rateLimitInterval),
    providers(mirrors),
  ];
}
