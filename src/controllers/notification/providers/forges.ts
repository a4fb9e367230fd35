import { z } from 'zod';
import type { Alert } from '../../../api/alert.ts';
import type { Provider } from '../../../api/provider.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { type ForgeName, locateRepository } from '../../../clients/forge/pull-requests.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import { compileCel } from '../../../dialects/cel.ts';
import { githubAppToken } from '../../../engine/credentials/github-app.ts';
import { isStatusUpdate, type Notification } from '../notification.ts';
import { invalidProvider, type Notifier, type ProviderEndpoint, type SendNotification } from './endpoint.ts';

const statusList = z
  .array(
    z.object({
      id: z.number().default(0),
      context: z.string().optional(),
      name: z.string().optional(),
      state: z.string().optional(),
      status: z.string().optional(),
      description: z.string().nullish(),
    }),
  )
  .catch([]);

interface CommitStatusApi {
  /** The API path that lists a commit's statuses. The response includes the latest one with this name. */
  listPath(commit: string, name: string): string;
  nameField: 'context' | 'name';
  failure: string;
  /** Absent for forges to which Flux reports no pending status. */
  pending?: string;
}

const statusApis: Record<ForgeName, CommitStatusApi> = {
  github: {
    listPath: (commit) => `/commits/${commit}/statuses?per_page=100`,
    nameField: 'context',
    failure: 'failure',
  },
  gitlab: {
    listPath: (commit, name) => `/repository/commits/${commit}/statuses?${new URLSearchParams({ name })}`,
    nameField: 'name',
    failure: 'failed',
  },
  gitea: {
    listPath: (commit) => `/commits/${commit}/statuses?sort=leastindex&limit=50`,
    nameField: 'context',
    failure: 'failure',
    pending: 'pending',
  },
};

export function commitStatus(forge: ForgeName): Notifier {
  const { listPath, nameField, failure, pending } = statusApis[forge];
  const stateOf = ({ reason, severity }: Notification) => {
    if (reason === 'Progressing') return pending;
    // This is only a warning: the commit is still applied.
    if (reason === 'ContentIgnored') return undefined;
    return severity === 'error' ? failure : 'success';
  };
  return {
    setsState: true,
    wants: (notification) =>
      stateOf(notification) !== undefined &&
      (isStatusUpdate(notification) ||
        notification.severity === 'error' ||
        'commit' in notification.metadata),
    open(endpoint) {
      const call = repositoryApi(forge, endpoint);
      const nameOf = statusNamer(endpoint.provider);
      return async (notification, alert) => {
        const commit = commitOf(notification);
        const name = nameOf(notification, alert);
        const state = stateOf(notification);
        const description = notification.reason
          .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')
          .toLowerCase();
        const [latest] = statusList
          .parse(parseJsonBody(await call(listPath(commit, name))))
          .filter((entry) => entry[nameField] === name)
          .sort((a, b) => b.id - a.id);
        // Skip duplicates, since GitHub limits the number of statuses per commit.
        if ((latest?.state ?? latest?.status) === state && latest?.description === description) return;
        await call(`/statuses/${commit}`, { state, [nameField]: name, description });
      };
    },
  };
}

export function githubDispatch(endpoint: ProviderEndpoint): SendNotification {
  const call = repositoryApi('github', endpoint);
  return async (notification) => {
    const { kind, name, namespace } = notification.involvedObject;
    await call('/dispatches', { event_type: `${kind}/${name}.${namespace}`, client_payload: notification });
  };
}

function repositoryApi(forge: ForgeName, endpoint: ProviderEndpoint) {
  const { secret, connection, mirrors, ctx } = endpoint;
  const repository = unlessInvalid(() => locateRepository(forge, endpoint.address));
  // The parser's own message would quote the address.
  if (!repository)
    throw new Failure('URLInvalid', "the Provider's address is not the URL of a Git repository", {
      fix: 'Write it as https://host/owner/repository',
      terminal: true,
    });
  const { parts, apiRoot, path } = repository;
  if (parts.length < (forge === 'gitlab' ? 1 : 2))
    throw invalidProvider(
      'has an address that names no repository',
      'Write it as https://host/owner/repository',
    );
  const token = endpoint.secretValue('token') ?? endpoint.secretValue('password');
  if (!token && !(forge === 'github' && secret.githubAppID))
    throw invalidProvider('has no token', 'Set "token" in the Secret of spec.secretRef');

  return async (subpath: string, body?: object) => {
    const bearer = token ?? (await githubAppToken(secret, { connection, mirrors, signal: ctx.signal })).token;
    ctx.conceal(bearer);
    return endpoint.call(apiRoot + path + subpath, { authorization: `Bearer ${bearer}` }, body);
  };
}

export function compileStatusExpr({ commitStatusExpr }: Provider['spec']) {
  return commitStatusExpr ? compileCel(commitStatusExpr, ['event', 'alert', 'provider']) : undefined;
}

function statusNamer(provider: Provider): (event: Notification, alert: Alert) => string {
  const expression = compileStatusExpr(provider.spec);
  // The Provider's UID distinguishes the statuses of clusters that sync the same repository.
  const cluster = provider.metadata.uid?.split('-')[0];
  return (event, alert) =>
    expression?.evaluateString({ event, alert, provider }) ??
    `${event.involvedObject.kind}/${event.involvedObject.name}/${cluster}`.toLowerCase();
}

function commitOf({ metadata }: Notification): string {
  const revision = metadata.commit ?? metadata.originRevision ?? metadata.revision ?? '';
  const [commit] = /(?<=^|[:/])(?:[\da-f]{40}|[\da-f]{64})$/.exec(revision) ?? [];
  if (commit) return commit;
  throw new Failure('NoCommit', 'the event names no Git commit to set a status on', {
    fix: 'Keep spec.eventSources to Kustomizations, or annotate the object with event.toolkit.fluxcd.io/commit',
    terminal: true,
  });
}
