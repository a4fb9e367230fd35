import { sendWebhook } from '../actions/webhook.ts';
import { tlsFront } from '../fronts.ts';
import { issuerUrl, serviceHost } from '../services.ts';
import type { Area } from './area.ts';

export const notification: Area = {
  actions: { webhook: sendWebhook },
  placeholders: {
    hook: ({ stage, namespace }) => stage.sink.urlFor(namespace),
    'tls-hook': (world) => tlsFront(world, world.stage.sink.urlFor(world.namespace)),
    service: serviceHost,
    issuer: issuerUrl,
  },
  phrases: [/^Receiver initialized for path: \/hook\/\w+/, /^metadata key conflicts detected/],
};
