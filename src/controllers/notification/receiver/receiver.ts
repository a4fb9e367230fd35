import { Receiver } from '../../../api/receiver.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { ready } from '../../../runtime/outcome.ts';
import { defineReconciler } from '../../../runtime/reconciler.ts';
import { CONTROLLER } from '../warnings.ts';
import { receive } from './hook.ts';
import { senderOf } from './senders.ts';
import type { WebhookServer } from './server.ts';
import { targetsOf } from './targets.ts';

const registration = defineMemory<{ withdraw?: () => void }>(
  () => ({}),
  ({ withdraw }) => withdraw?.(),
);

export function receivers(env: Environment, server: WebhookServer): LoopDefinition {
  /** A suspended Receiver has no run in which to withdraw its hook, so each delivery looks for itself. */
  const isCurrent = ({ metadata }: Receiver) =>
    env.caches.of(Receiver).get(metadata)?.metadata.generation === metadata.generation;

  return defineReconciler(Receiver, {
    controller: CONTROLLER,
    needsFinalizer: () => false,

    async reconcile(self, ctx) {
      const { type, events = [] } = self.spec;
      const held = ctx.memory(registration);
      // The old hook stays until the run ends, so that a routine run leaves no gap.
      const withdrawOld = held.withdraw;
      try {
        ctx.record({ webhookPath: undefined });
        const sender = senderOf(self.spec);
        const token = await tokenOf(self, ctx);
        const settings = { sender, token, events, targets: await targetsOf(self, ctx) };
        const webhookPath = pathOf(self, token);
        held.withdraw = server.add(webhookPath, async (delivery) =>
          isCurrent(self)
            ? receive(delivery, settings, ctx)
            : { status: 503, text: 'the Receiver is suspended or has just changed' },
        );
        ctx.record({ webhookPath });
        const remark =
          events.length > 0 && !sender.eventHeader ? `; spec.events has no effect on type ${type}` : '';
        // For some types the path is the only credential, so it stays out of events and logs.
        return ready(`Receiver initialized for path: ${webhookPath}${remark}`, { quiet: true });
      } finally {
        withdrawOld?.();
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
