import { z } from 'zod';
import type { Receiver } from '../../../api/receiver.ts';
import { unlessThrows } from '../../../base/failure.ts';
import {
  type AuthenticityCheck,
  hmacInHeader,
  isHmac,
  tokenInHeader,
} from '../../../engine/webhooks/authenticity.ts';

/** One kind of service that calls webhooks. */
export interface WebhookSender {
  /** Absent if the service can't sign requests. The secret path is then the only authentication. */
  isAuthentic?: AuthenticityCheck;
  /** The header that `spec.events` is compared with. */
  eventHeader?: string;
  /** The JSON that the body must be. Without it, the body is read only for filters. */
  payload?: z.ZodType;
}

const anyObject = z.looseObject({});

/** What every CDEvent has. */
const cdEvent = z.looseObject({
  context: z.looseObject({
    id: z.string().min(1),
    source: z.string().min(1),
    type: z.string().startsWith('dev.cdevents.'),
    timestamp: z.string(),
  }),
  subject: z.looseObject({ id: z.string().min(1) }),
});

const orEmpty = z.string().default('');

/** Filters see the registry's event, and not the Pub/Sub message around it. */
const registryEventInPubSub = z
  .object({ message: z.object({ data: z.string() }) })
  .transform(({ message }) =>
    unlessThrows((): unknown => JSON.parse(Buffer.from(message.data, 'base64').toString())),
  )
  .pipe(z.object({ action: orEmpty, digest: orEmpty, tag: orEmpty }));

const hubSignature = hmacInHeader('x-hub-signature-256', 'x-hub-signature');

export const senders: Record<Receiver['spec']['type'], WebhookSender> = {
  generic: {},
  'generic-hmac': { isAuthentic: hmacInHeader('x-signature') },
  // Its callers are authenticated by spec.oidcProviders.
  'generic-oidc': {},
  github: { isAuthentic: hubSignature, eventHeader: 'x-github-event' },
  gitlab: { isAuthentic: tokenInHeader('x-gitlab-token'), eventHeader: 'x-gitlab-event' },
  bitbucket: { isAuthentic: hubSignature, eventHeader: 'x-event-key' },
  harbor: { isAuthentic: tokenInHeader('authorization') },
  nexus: {
    isAuthentic: ({ headers, body }, token) =>
      isHmac(String(headers['x-nexus-webhook-signature']), 'sha1', token, body),
    payload: anyObject,
  },
  dockerhub: { payload: anyObject },
  quay: { payload: anyObject },
  // Its callers are authenticated by an ID token from Google.
  gcr: { payload: registryEventInPubSub },
  acr: { payload: anyObject },
  cdevents: { eventHeader: 'ce-type', payload: cdEvent },
};
