import { createHmac } from 'node:crypto';
import { basicAuth } from '../../../clients/http/client.ts';
import type { Notification } from '../notification.ts';
import { type Endpoint, invalidProvider, type Send, type Service } from './endpoint.ts';

export const generic: Service = { wants: () => true, open: (endpoint) => forwarder(endpoint) };

export const genericHmac: Service = {
  wants: () => true,
  open(endpoint) {
    const key = endpoint.text('token');
    if (!key) throw invalidProvider('has no key to sign with', 'Set "token" in the Secret of spec.secretRef');
    return forwarder(endpoint, key);
  },
};

function forwarder(endpoint: Endpoint, key?: string): Send {
  const [url, own] = [endpoint.url(), endpoint.headers()];
  return async (notification) => {
    const signature = key && createHmac('sha256', key).update(JSON.stringify(notification)).digest('hex');
    const headers = {
      'gotk-component': notification.reportingController,
      ...own,
      ...(signature && { 'x-signature': `sha256=${signature}` }),
    };
    await endpoint.call(url, headers, notification);
  };
}

export const alertmanager: Service = {
  open(endpoint) {
    const url = endpoint.url();
    const [username, password] = [endpoint.text('username'), endpoint.text('password')];
    const credentials =
      username && password ? { authorization: basicAuth(username, password) } : endpoint.bearer();
    return async (notification) => void (await endpoint.call(url, credentials, [firing(notification)]));
  },
};

function firing({ involvedObject, reason, severity, message, ...notification }: Notification) {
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
