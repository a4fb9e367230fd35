import { Receiver } from '../../../api/receiver.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { registration } from '../../../runtime/memory.ts';
import { ready } from '../../../runtime/outcome.ts';
import { defineReconciler } from '../../../runtime/reconciler.ts';
import { validate } from '../validate.ts';
import { NOTIFICATION_CONTROLLER } from '../warnings.ts';
import { handleWebhook } from './handle-webhook.ts';
import { senderOf } from './senders.ts';
import type { WebhookServer } from './server.ts';
import { receiverTargets } from './targets.ts';

export function receivers(env: Environment, server: WebhookServer): LoopDefinition {
  /** A suspended Receiver isn't reconciled, so it can't unregister its handler. Each request checks instead. */
  const isCurrent = ({ metadata }: Receiver) =>
    env.caches.of(Receiver).get(metadata)?.metadata.generation === metadata.generation;

  return defineReconciler(Receiver, {
    controller: NOTIFICATION_CONTROLLER,
    needsFinalizer: () => false,
    validate,

    whileInvalid(_, ctx, failure) {
      ctx.record({ webhookPath: undefined });
      ctx.memory(registration).unregister?.();
      throw failure;
    },

    async reconcile(self, ctx) {
      const { type, events = [] } = self.spec;
      const registered = ctx.memory(registration);
      // The old handler stays registered until the run ends, so that no webhook is lost during a run.
      const unregisterOld = registered.unregister;
      try {
        ctx.record({ webhookPath: undefined });
        const sender = senderOf(self.spec);
        const token = await tokenOf(self, ctx);
        const settings = { sender, token, events, targets: await receiverTargets(self, ctx) };
        const webhookPath = pathOf(self, token);
        registered.unregister = server.add(webhookPath, async (request) =>
          isCurrent(self)
            ? handleWebhook(request, settings, ctx)
            : { status: 503, text: 'the Receiver is suspended or has just changed' },
        );
        ctx.record({ webhookPath });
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

async function tokenOf({ spec: { secretRef } }: Receiver, ctx: RunContext): Promise<Buffer> {
  const token = secretRef && (await ctx.secret(secretRef.name)).token;
  if (token?.toString().trim()) return token;
  throw new Failure('TokenNotFound', 'the Secret of spec.secretRef has no token', {
    fix: 'Set its key "token" to a random text, such as the output of openssl rand -hex 32',
  });
}

function pathOf({ metadata: { name, namespace } }: Receiver, token: Buffer): string {
  return `/hook/${sha256(Buffer.concat([token, Buffer.from(name + namespace)]))}`;
}
