import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import {
  openRepository,
  type RegistryContext,
  type RegistrySpec,
} from '../../../src/engine/credentials/registry.ts';
import { registryContext } from '../../../src/engine/credentials/registry-context.ts';
import { LocalReader } from '../../../src/inspect/local-reader.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import type { RunContext } from '../../../src/runtime/context.ts';

const { signal } = new AbortController();
const mirrors = new Mirrors();
/** The host is no cloud's, so a spec that may use the identity fails at the next check, before any helper runs. */
const open = (context: RegistryContext, spec: RegistrySpec = {}) =>
  openRepository(parseImage('127.0.0.1:1/cart'), { provider: 'gcp', ...spec }, context);
const ALLOWED = 'is not a registry of the provider';

test("a preview doesn't use the user's cloud identity in place of the controller's", async () => {
  const contextOf = (more: object) => {
    const ctx = {
      signal,
      self: { namespace: 'shop' },
      tenancy: tenancySettings(),
      settings: {},
      addressGuard: () => UNGUARDED,
      ...more,
    };
    return registryContext(ctx as unknown as RunContext, mirrors);
  };
  await expect(open(contextOf({}))).rejects.toThrow(ALLOWED);
  await expect(open(contextOf({ dryRun: { skip() {} } }))).rejects.toThrow("doesn't use yours");
});

test("a command doesn't send the user's cloud token where a spec's author could read it", () =>
  LocalReader.with({ lookup: async () => undefined, mirrors, signal }, async (reader) => {
    const context = reader.registryContext('shop');
    await expect(open(context)).rejects.toThrow(ALLOWED);
    await expect(open(context, { insecure: true })).rejects.toThrow('not used with spec.insecure');
    expect(() => context.requireCloudIdentityAccess({ certSecretRef: { name: 'ca' } })).toThrow(
      'not used with spec.certSecretRef',
    );
  }));
