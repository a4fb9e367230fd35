import { Receiver } from '../../../api/receiver.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { WebhookResponse, WebhookServer } from '../../../engine/webhooks/server.ts';
import type { RunContext, SecretData } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { registration } from '../../../runtime/memory.ts';
import { ready } from '../../../runtime/outcome.ts';
import { defineReconciler } from '../../../runtime/reconciler.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { validate } from '../validate.ts';
import { NOTIFICATION_CONTROLLER } from '../warnings.ts';
import { handleWebhook } from './handle-webhook.ts';
import { googleAuthenticator, oidcAuthenticator } from './oidc.ts';
import { isPathTaken, pathOf } from './path.ts';
import { senders } from './senders.ts';
import { checkTarget, receiverTargets } from './targets.ts';

const NOT_FOUND: WebhookResponse = { status: 404, text: 'no Receiver has this path' };

const UNAVAILABLE: WebhookResponse = {
  status: 503,
  text: 'the Receiver is suspended, is not ready, or has just changed',
};

/** Paths are derived from Receivers' tokens, never from a status, which could be forged. */
export function receivers(env: Environment, server: WebhookServer, mirrors: Mirrors): LoopDefinition {
  /** A suspended Receiver isn't reconciled, so it can't unregister its handler. Each request checks instead. */
  const isCurrent = ({ metadata }: Receiver) =>
    env.caches.of(Receiver).get(metadata)?.metadata.generation === metadata.generation;

  return defineReconciler(Receiver, {
    controller: NOTIFICATION_CONTROLLER,
    needsFinalizer: () => false,
    validate,

    whileInvalid(_, ctx, failure) {
      ctx.memory(registration).unregister?.();
      throw failure;
    },

    async reconcile(self, ctx) {
      const { type, events = [], oidcProviders = [] } = self.spec;
      const registered = ctx.memory(registration);
      // The old handler stays registered until the run ends, so that no webhook is lost during a run.
      const unregisterOld = registered.unregister;
      try {
        ctx.record({ webhookPath: undefined });
        const sender = senders[type];
        const { token, secret } = await secretOf(self, ctx);
        const targets = receiverTargets(self);
        const network = [mirrors, ctx.addressGuard(), ctx.signal] as const;
        const authenticate =
          type === 'generic-oidc'
            ? oidcAuthenticator(oidcProviders, ...network)
            : type === 'gcr'
              ? googleAuthenticator(secret, ...network)
              : undefined;
        const settings = { sender, token, authenticate, events, targets };
        const webhookPath = pathOf(self, token);
        const isTaken = () => isPathTaken(self, token, env.caches.of(Receiver).list());
        if (isTaken())
          throw new Failure('WebhookPathTaken', 'a generic-oidc Receiver has the same webhook path', {
            fix: 'Give this Receiver another name',
          });
        registered.unregister = server.add(webhookPath, ctx.self.namespace, async (request) =>
          isCurrent(self) && !isTaken() ? handleWebhook(request, settings, ctx) : UNAVAILABLE,
        );
        ctx.record({ webhookPath });
        for (const target of targets) await checkTarget(target, ctx);
        if (storedCondition(ctx.object, 'Ready')?.status !== 'True')
          ctx.event('Normal', 'Succeeded', 'Reconciliation finished: status.webhookPath takes webhooks');
        const remark =
          events.length > 0 && !sender.eventHeader ? `; spec.events has no effect on type ${type}` : '';
        // For some types the path is the only credential, so it stays out of events and logs.
        return ready(`Receiver initialized for path: ${webhookPath}${remark}`, { quiet: true });
      } finally {
        unregisterOld?.();
      }
    },
  });
}

/** A status can be forged, so this decides only between 503 and 404. */
export function answerUnrouted(env: Environment, path: string): WebhookResponse {
  const isKnown = env.caches
    .of(Receiver)
    .list()
    .some((object) => textAt(object, 'status', 'webhookPath') === path);
  return isKnown ? UNAVAILABLE : NOT_FOUND;
}

/** Empty for generic-oidc, the one type that has no Secret. */
async function secretOf(
  { spec: { type, secretRef } }: Receiver,
  ctx: RunContext,
): Promise<{ token: Buffer; secret: SecretData }> {
  if (type === 'generic-oidc') return { token: Buffer.alloc(0), secret: {} };
  const secret = await (secretRef && ctx.secret(secretRef.name))?.catch((error: unknown) => {
    throw asFailure(error, 'TokenNotFound').with({ reason: 'TokenNotFound' });
  });
  if (secret?.token?.toString().trim()) return { token: secret.token, secret };
  throw new Failure('TokenNotFound', 'the Secret of spec.secretRef has no token', {
    fix: 'Set its key "token" to a random text, such as the output of openssl rand -hex 32',
  });
}
