/** Fields that the sources for registries and chart repositories share. */
import { z } from 'zod';
import { alsoRequired, choice, list, object, text } from './fields.ts';
import { localRef } from './reference-fields.ts';

export const verify = object('Requires a trusted signature on what is fetched.', {
  provider: choice(['cosign', 'notation'], 'The tool that made the signature.')
    .default('cosign')
    .meta(alsoRequired),
  secretRef: localRef('A Secret with the public keys to trust.').optional(),
  matchOIDCIdentity: list(
    'For keyless signatures, the signers to trust.',
    z.object({
      issuer: text('A regular expression for the issuer of the identity.'),
      subject: text('A regular expression for its subject.'),
    }),
  ).optional(),
});

export const latestUrl = text('Where the latest artifact can be downloaded inside the cluster.').optional();
