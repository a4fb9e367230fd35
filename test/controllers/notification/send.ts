/** Sends one notification with no controller. */
import { Alert } from '../../../src/api/alert.ts';
import { parseResource } from '../../../src/api/parse.ts';
import { Provider } from '../../../src/api/provider.ts';
import { type AddressGuard, UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import type { HttpConnectionOptions } from '../../../src/clients/http/connection.ts';
import type { Notification } from '../../../src/controllers/notification/notification.ts';
import { ProviderEndpoint } from '../../../src/controllers/notification/providers/endpoint.ts';
import { notifiers } from '../../../src/controllers/notification/providers/notifiers.ts';
import { alert, provider } from './support.ts';

interface Options {
  spec?: object;
  mirror?: string;
  connection?: HttpConnectionOptions;
  guard?: AddressGuard;
}

export const failure: Notification = {
  involvedObject: {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    name: 'cart',
    namespace: 'shop',
    uid: 'cart-uid',
  },
  severity: 'error',
  timestamp: '2030-01-01T00:00:00Z',
  message: 'failed',
  reason: 'BuildFailed',
  reportingController: 'kustomize-controller',
};

export function open(
  type: string,
  address: string | undefined,
  keys: Record<string, string>,
  options: Options,
) {
  const { spec, mirror, connection = {}, guard = UNGUARDED } = options;
  const self = parseResource(
    Provider,
    provider('out', type, { address, ...spec }, { namespace: 'shop', uid: 'one' }),
  );
  const secret = Object.fromEntries(Object.entries(keys).map(([key, value]) => [key, Buffer.from(value)]));
  const ctx = { addressGuard: () => guard, conceal: () => {}, signal: new AbortController().signal };
  const mirrors = new Mirrors(mirror ? [mirror] : []);
  return notifiers[self.spec.type].open(
    new ProviderEndpoint({ provider: self, secret, connection, mirrors, ctx }),
  );
}

export function send(
  type: string,
  address: string | undefined,
  event: Partial<Notification>,
  keys: Record<string, string> = {},
  options: Options = {},
) {
  const rule = { ...alert('out', []), metadata: { name: 'out', namespace: 'shop' } };
  return open(type, address, keys, options)({ ...failure, ...event }, parseResource(Alert, rule));
}
