import { randomBytes } from 'node:crypto';
import { sha256 } from '../../../base/digest.ts';
import type { Notification } from '../notification.ts';
import { invalidProvider, type ProviderEndpoint, type SendNotification } from './endpoint.ts';

const randomId = (bytes: number) => randomBytes(bytes).toString('hex');

const titleOf = ({ involvedObject: { kind, namespace, name } }: Notification) =>
  `${kind}: ${namespace}/${name}`;

/** An error becomes an issue, and any other event a transaction. */
export function sentry(endpoint: ProviderEndpoint): SendNotification {
  const { origin, pathname, username: key } = endpoint.url();
  const [, prefix, project] = /^(.*)\/([^/]+)$/.exec(pathname) ?? [];
  if (!key || !project)
    throw invalidProvider('has an address that is no DSN', 'Write it as https://key@host/project');
  const credentials = { 'x-sentry-auth': `Sentry sentry_version=7, sentry_key=${key}` };
  return (notification) => {
    const { severity, timestamp, message, metadata = {}, reportingController } = notification;
    const type = severity === 'error' ? 'event' : 'transaction';
    const event = {
      event_id: randomId(16),
      level: severity,
      timestamp,
      environment: endpoint.provider.spec.channel,
      transaction: titleOf(notification),
      message,
      ...(type === 'event'
        ? { server_name: reportingController, contexts: { metadata } }
        : sentryTransaction(notification)),
    };
    const body = [{ event_id: event.event_id }, { type }, event].map((part) => `${JSON.stringify(part)}\n`);
    const envelope = { type: 'application/x-sentry-envelope', body: body.join('') };
    return endpoint.send(`${origin}${prefix}/api/${project}/envelope/`, credentials, envelope);
  };
}

function sentryTransaction({ involvedObject: { kind, namespace, name }, ...notification }: Notification) {
  return {
    type: 'transaction',
    server_name: notification.reportingInstance,
    start_timestamp: notification.timestamp,
    contexts: { trace: { trace_id: randomId(16), span_id: randomId(8), op: 'event' } },
    tags: {
      flux_involved_object_kind: kind,
      flux_involved_object_namespace: namespace,
      flux_involved_object_name: name,
      flux_reporting_controller: notification.reportingController,
      flux_reporting_instance: notification.reportingInstance,
      flux_reason: notification.reason,
      ...notification.metadata,
    },
  };
}

/** A span in OTLP's JSON encoding. One Alert's events for one revision share a trace. */
export function otel(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  if (url.pathname === '/') url.pathname = '/v1/traces';
  const credentials = { ...(endpoint.basic() ?? endpoint.bearer()), ...endpoint.headers() };
  return (notification, { metadata: alert }) => {
    const { involvedObject, severity, message, metadata = {} } = notification;
    const { revision = 'unknown', 'app-version': version, 'oci-digest': digest } = metadata;
    const nanoseconds = `${Date.parse(notification.timestamp)}000000`;
    const span = {
      traceId: sha256(`${alert.uid}:${version && digest ? `${version}@${digest}` : revision}`).slice(0, 32),
      spanId: randomId(8),
      name: titleOf(notification),
      kind: 1,
      startTimeUnixNano: nanoseconds,
      endTimeUnixNano: nanoseconds,
      attributes: attributesOf({
        'object.uid': involvedObject.uid,
        'object.kind': involvedObject.kind,
        'object.name': involvedObject.name,
        'object.namespace': involvedObject.namespace,
        ...metadata,
      }),
      status: severity === 'error' ? { code: 2, message } : { code: 1 },
    };
    const attributes = attributesOf({
      'service.instance.id': alert.uid,
      'service.name': `${alert.namespace}/${alert.name}`,
      'service.namespace': alert.namespace,
    });
    const scopeSpans = [{ scope: { name: 'flux:notification-controller' }, spans: [span] }];
    return endpoint.call(url, credentials, { resourceSpans: [{ resource: { attributes }, scopeSpans }] });
  };
}

function attributesOf(values: Record<string, string | undefined>) {
  return Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
}
