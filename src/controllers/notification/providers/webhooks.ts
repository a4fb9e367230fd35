import { createHmac } from 'node:crypto';
import { basicAuth } from '../../../clients/http/client.ts';
import type { Notification } from '../notification.ts';
import { invalidProvider, type ProviderEndpoint, type SendNotification } from './endpoint.ts';

export function genericHmac(endpoint: ProviderEndpoint): SendNotification {
  const key = endpoint.secretValue('token');
  if (!key) throw invalidProvider('has no key to sign with', 'Set "token" in the Secret of spec.secretRef');
  return generic(endpoint, key);
}

export function generic(endpoint: ProviderEndpoint, key?: string): SendNotification {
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

export function alertmanager(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  const [username, password] = [endpoint.secretValue('username'), endpoint.secretValue('password')];
  const credentials =
    username && password ? { authorization: basicAuth(username, password) } : endpoint.bearer();
  return (notification) => endpoint.call(url, credentials, [toFiringAlert(notification)]);
}

function toFiringAlert({ involvedObject, reason, severity, message, ...notification }: Notification) {
  const { kind, name, namespace } = involvedObject;
  const { summary, ...labels } = notification.metadata;
  return {
    status: 'firing',
    labels: {
      ...labels,
      // Users' routes match Flux's spelling, such as FluxKustomizationBuildfailed.
      alertname: `Flux${kind}${reason.charAt(0).toUpperCase()}${reason.slice(1).toLowerCase()}`,
      severity,
      reason,
      kind,
      name,
      namespace,
      reportingcontroller: notification.reportingController,
    },
    annotations: { message, summary },
    startsAt: notification.timestamp,
  };
}
