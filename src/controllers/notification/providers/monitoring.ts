import { isStatusUpdate, type Notification } from '../notification.ts';
import type { ProviderEndpoint, SendNotification } from './endpoint.ts';
import { reasonInWords, subjectOf } from './text.ts';

/** Go's zero time. Alertmanager then ends the alert when it has had no repeat for its `resolve_timeout`. */
const NO_END = '0001-01-01T00:00:00Z';

const unixTime = ({ timestamp }: Notification) => Math.floor(Date.parse(timestamp) / 1000);

export function alertmanager(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [endpoint.url(), endpoint.basic() ?? endpoint.bearer()];
  return ({ involvedObject, reason, severity, message, ...notification }) => {
    const { kind, name, namespace } = involvedObject;
    const { summary, ...labels } = notification.metadata ?? {};
    const alert = {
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
      endsAt: NO_END,
    };
    return endpoint.call(url, credentials, [alert]);
  };
}

export function grafana(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [endpoint.url(), { ...endpoint.basic(), ...endpoint.bearer() }];
  return (notification) => {
    const { kind, name, namespace = '' } = notification.involvedObject;
    // Grafana splits a tag at its colons.
    const tags = [notification.metadata ?? {}, { kind, name, namespace }]
      .flatMap((part) => Object.entries(part))
      .map((pair) => pair.map((text) => text.replaceAll(':', '|')).join(': '));
    return endpoint.call(url, credentials, {
      when: unixTime(notification),
      text: subjectOf(notification),
      tags: ['flux', notification.reportingController, ...tags],
    });
  };
}

export function datadog(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [new URL('/api/v1/events', endpoint.url()), { 'dd-api-key': endpoint.token() }];
  return (notification) => {
    const { kind, name, namespace } = notification.involvedObject;
    const own = {
      flux_reporting_controller: notification.reportingController,
      flux_reason: notification.reason,
      kube_kind: kind,
      kube_name: name,
      kube_namespace: namespace,
    };
    return endpoint.call(url, credentials, {
      title: `Events from the ${kind} ${name}/${namespace}`,
      text: notification.message,
      tags: Object.entries({ ...own, ...notification.metadata }).map((pair) => pair.join(':').toLowerCase()),
      source_type_name: 'fluxcd',
      date_happened: unixTime(notification),
      alert_type: notification.severity,
    });
  };
}

export function opsgenie(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [endpoint.url(), { authorization: `GenieKey ${endpoint.token()}` }];
  return ({ involvedObject: { kind, name }, message, metadata, severity }) =>
    endpoint.call(url, credentials, {
      message: `${kind}/${name}`,
      description: message,
      details: { ...metadata, severity },
    });
}

/** An error opens the object's incident, and any other event resolves it. Only a status update is no change. */
export function pagerDuty(endpoint: ProviderEndpoint): SendNotification {
  const server = endpoint.url();
  const routing = { routing_key: endpoint.channel('the integration key') };
  const post = (path: string, body: object) =>
    endpoint.call(new URL(path, server), {}, { ...routing, ...body });
  return async (notification) => {
    const { involvedObject, severity, timestamp, message, metadata } = notification;
    const { kind, name, uid } = involvedObject;
    const payload = {
      summary: `${reasonInWords(notification)}: ${kind.toLowerCase()}/${name}`,
      source: `Flux ${notification.reportingController}`,
      timestamp,
      custom_details: { message, metadata },
    };
    if (severity === 'error') {
      const incident = { ...payload, severity, component: name, group: kind };
      return post('/v2/enqueue', { event_action: 'trigger', dedup_key: uid, payload: incident });
    }
    await post('/v2/enqueue', { event_action: 'resolve', dedup_key: uid });
    return isStatusUpdate(notification) ? undefined : post('/v2/change/enqueue', { payload });
  };
}

export function incidentIo(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [endpoint.url(), { authorization: `Bearer ${endpoint.token()}` }];
  return (notification) => {
    const { involvedObject, severity, reason, message, metadata, reportingController } = notification;
    return endpoint.call(url, credentials, {
      title: `${subjectOf(notification)}: ${reason}`,
      status: severity === 'error' ? 'firing' : 'resolved',
      deduplication_key: involvedObject.uid,
      description: message,
      metadata: { ...metadata, severity, reason, reportingController },
    });
  };
}
