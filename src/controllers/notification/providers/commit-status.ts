import { createHash } from 'node:crypto';
import type { Alert } from '../../../api/alert.ts';
import type { Provider } from '../../../api/provider.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { unlessRejected } from '../../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import { compileCel } from '../../../dialects/cel.ts';
import { commitIn, isStatusUpdate, type Notification, UnsendableEvent } from '../notification.ts';
import { type Notifier, type ProviderEndpoint, ProviderHttpError } from './endpoint.ts';
import {
  azureDevOpsApi,
  bitbucketApi,
  bitbucketServerApi,
  type CallRepository,
  forgeApi,
} from './forge-api.ts';
import { reasonInWords } from './text.ts';

interface CommitStatus {
  commit: string;
  name: string;
  state: string;
  description: string;
  notification: Notification;
}

/** How one status is read and set in a forge's API. */
interface StatusRequests {
  /** The response includes the latest status with this name. */
  listPath: string;
  setPath: string;
  /** The fields that tell this status from the commit's others. */
  identity: Record<string, unknown>;
  /** The other fields to send, besides `state` and `description`. */
  extra?: object;
}

interface CommitStatusApi {
  open(endpoint: ProviderEndpoint): CallRepository;
  /** `pending` is absent for forges to which Flux reports no pending status. */
  states: Record<Notification['severity'], string> & { pending?: string };
  requests(status: CommitStatus, endpoint: ProviderEndpoint): StatusRequests;
}

/** Bitbucket takes a key of at most 40 characters. */
const buildKey = (name: string) => createHash('sha1').update(name).digest('hex');
const buildName = ({ involvedObject: { kind, name } }: Notification) => `${kind.toLowerCase()}/${name}`;

const statusApis = {
  github: {
    open: (endpoint) => forgeApi('github', endpoint).call,
    states: { info: 'success', error: 'failure' },
    requests: ({ commit, name }) => ({
      listPath: `/commits/${commit}/statuses?per_page=100`,
      setPath: `/statuses/${commit}`,
      identity: { context: name },
    }),
  },
  gitlab: {
    open: (endpoint) => forgeApi('gitlab', endpoint).call,
    states: { info: 'success', error: 'failed' },
    requests: ({ commit, name }) => ({
      listPath: `/repository/commits/${commit}/statuses?${new URLSearchParams({ name })}`,
      setPath: `/statuses/${commit}`,
      identity: { name },
    }),
  },
  gitea: {
    open: (endpoint) => forgeApi('gitea', endpoint).call,
    states: { info: 'success', error: 'failure', pending: 'pending' },
    requests: ({ commit, name }) => ({
      listPath: `/commits/${commit}/statuses?sort=leastindex&limit=50`,
      setPath: `/statuses/${commit}`,
      identity: { context: name },
      extra: { target_url: '' },
    }),
  },
  bitbucket: {
    open: bitbucketApi,
    states: { info: 'SUCCESSFUL', error: 'FAILED' },
    requests: ({ commit, name, notification }) => ({
      listPath: `/commit/${commit}/statuses/build/${buildKey(name)}`,
      setPath: `/commit/${commit}/statuses/build`,
      identity: { key: buildKey(name) },
      extra: { name: buildName(notification), url: 'https://bitbucket.org' },
    }),
  },
  bitbucketserver: {
    open: bitbucketServerApi,
    states: { info: 'SUCCESSFUL', error: 'FAILED' },
    requests({ commit, name, description, notification }, endpoint) {
      const key = buildKey(name);
      // Everyone who can see the commit gets this link, and the address may hold a password.
      const { origin, pathname } = endpoint.url();
      const title = `${buildName(notification)} [${description}]`;
      return {
        listPath: `/commits/${commit}/builds?key=${key}`,
        setPath: `/commits/${commit}/builds`,
        identity: { key },
        extra: { name: title, url: origin + pathname },
      };
    },
  },
  azuredevops: {
    open: azureDevOpsApi,
    states: { info: 'succeeded', error: 'error' },
    requests: ({ commit, name, notification: { metadata } }) => ({
      listPath: `/commits/${commit}/statuses`,
      setPath: `/commits/${commit}/statuses`,
      identity: { context: { genre: metadata?.summary ? `fluxcd:${metadata.summary}` : 'fluxcd', name } },
    }),
  },
} satisfies Record<string, CommitStatusApi>;

export function commitStatus(forge: keyof typeof statusApis): Notifier {
  const { open, states, requests }: CommitStatusApi = statusApis[forge];
  const statusOf = ({ reason, severity }: Notification) => {
    if (reason === 'Progressing') return states.pending;
    // This is only a warning: the commit is still applied.
    if (reason === 'ContentIgnored') return undefined;
    return states[severity];
  };
  return {
    stateOf: (notification, alert, provider) => [
      commitOf(notification),
      statusNamer(provider)(notification, alert),
      forge === 'azuredevops' ? notification.metadata?.summary : undefined,
    ],
    wants: (notification) =>
      statusOf(notification) !== undefined &&
      (isStatusUpdate(notification) || notification.severity === 'error' || !!notification.metadata?.commit),
    open(endpoint) {
      const call = open(endpoint);
      const nameOf = statusNamer(endpoint.provider);
      return async (notification, alert) => {
        const wanted = { state: statusOf(notification) ?? '', description: reasonInWords(notification) };
        const status = { ...wanted, commit: commitOf(notification), name: nameOf(notification, alert) };
        const { listPath, setPath, identity, extra } = requests({ ...status, notification }, endpoint);
        const latest = await latestStatus(call, listPath, identity);
        const state = textAt(latest, 'state') || textAt(latest, 'status');
        // Skip duplicates, since GitHub limits the number of statuses per commit.
        if (state === wanted.state && textAt(latest, 'description') === wanted.description) return;
        await call(setPath, { ...wanted, ...identity, ...extra });
      };
    },
  };
}

/** Bitbucket answers with one status or with 404, and Azure DevOps with a list under `value`. */
async function latestStatus(call: CallRepository, path: string, identity: Record<string, unknown>) {
  const isAbsent = (error: unknown) => error instanceof ProviderHttpError && error.status === 404;
  const response = await unlessRejected(call(path), isAbsent);
  const body = response && parseJsonBody(response);
  const idOf = (entry: unknown) => Number(valueAt(entry, 'id') ?? 0);
  const isOurs = (entry: unknown) =>
    Object.entries(identity).every(
      ([key, value]) => canonicalJson(valueAt(entry, key)) === canonicalJson(value),
    );
  return [body, ...listAt(body), ...listAt(body, 'value')]
    .filter(isOurs)
    .sort((a, b) => idOf(b) - idOf(a))[0];
}

export function compileStatusExpr({ commitStatusExpr }: Provider['spec']) {
  return commitStatusExpr
    ? compileCel(commitStatusExpr, ['event', 'alert', 'provider'], { gives: 'string' })
    : undefined;
}

function statusNamer(provider: Provider): (event: Notification, alert: Alert) => string {
  const expression = compileStatusExpr(provider.spec);
  // The Provider's UID distinguishes the statuses of clusters that sync the same repository.
  const cluster = provider.metadata.uid?.split('-')[0];
  return (event, alert) =>
    expression?.evaluateString({ event, alert, provider }) ??
    `${event.involvedObject.kind}/${event.involvedObject.name}/${cluster}`.toLowerCase();
}

function commitOf({ metadata = {} }: Notification): string {
  const commit = commitIn(metadata.commit ?? metadata.originRevision ?? metadata.revision);
  if (commit) return commit;
  throw new UnsendableEvent('NoCommit', 'the event names no Git commit to set a status on', {
    fix: 'Keep spec.eventSources to Kustomizations, or annotate the object with event.toolkit.fluxcd.io/commit',
    terminal: true,
  });
}
