import { createHmac } from 'node:crypto';
import { invalidProvider, type ProviderEndpoint, type SendNotification } from './endpoint.ts';

export function genericHmac(endpoint: ProviderEndpoint): SendNotification {
  // Not trimmed: the other side checks the signature with the same bytes.
  const key = endpoint.secret.token;
  if (!key?.length)
    throw invalidProvider('has no key to sign with', 'Set "token" in the Secret of spec.secretRef');
  return generic(endpoint, key);
}

export function generic(endpoint: ProviderEndpoint, key?: Buffer): SendNotification {
  const [url, customHeaders] = [endpoint.url(), endpoint.headers()];
  return async (notification) => {
    const signature = key && createHmac('sha256', key).update(JSON.stringify(notification)).digest('hex');
    const headers = {
      'gotk-component': notification.reportingController,
      ...customHeaders,
      ...(signature && { 'x-signature': `sha256=${signature}` }),
    };
    await endpoint.call(url, headers, notification);
  };
}
