import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { formatRef } from '../../../base/objects.ts';
import type { ForgeName } from '../../../clients/forge/pull-requests.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import { isStatusUpdate, type Notification, UnsendableEvent } from '../notification.ts';
import type { Notifier } from './endpoint.ts';
import { forgeApi } from './forge-api.ts';
import { markdownPost } from './text.ts';

interface CommentApi {
  /** Flux's, so that a comment which Flux wrote is edited too. */
  markerKey: string;
  commentsPath(request: string): string;
  /** Lists the oldest comments first. */
  query: string;
  commentPath(request: string, id: unknown): string;
  editMethod: 'PUT' | 'PATCH';
  /** The field of a comment that holds its account, and the field of an account that holds its name. */
  author: [string, string];
}

const issueComments: CommentApi = {
  markerKey: 'flux-pr-comment-key',
  commentsPath: (request) => `/issues/${request}/comments`,
  query: 'per_page=100',
  commentPath: (_, id) => `/issues/comments/${id}`,
  editMethod: 'PATCH',
  author: ['user', 'login'],
};

const commentApis: Record<ForgeName, CommentApi> = {
  github: issueComments,
  gitea: issueComments,
  gitlab: {
    markerKey: 'flux-mr-comment-key',
    commentsPath: (request) => `/merge_requests/${request}/notes`,
    query: 'per_page=100&sort=asc',
    commentPath: (request, id) => `/merge_requests/${request}/notes/${id}`,
    editMethod: 'PUT',
    author: ['author', 'username'],
  },
};

/** Keeps one comment for each object up to date, on the pull request that the object's annotation names. */
export function pullRequestComment(forge: ForgeName): Notifier {
  const { markerKey, commentsPath, query, commentPath, editMethod, author } = commentApis[forge];
  return {
    stateOf: (notification) => [formatRef(notification.involvedObject), requestNumberOf(notification)],
    wants: (notification) => !!notification.metadata?.change_request && !isStatusUpdate(notification),
    open(endpoint) {
      const { call, user } = forgeApi(forge, endpoint);
      return async (notification, alert) => {
        const request = requestNumberOf(notification);
        const { kind, namespace, name } = notification.involvedObject;
        const marker = `<!-- ${markerKey}:${endpoint.provider.metadata.uid}/${kind}/${namespace}/${name} -->`;
        const login = user && textAt(parseJsonBody(await user()), author[1]);
        // Anyone can copy the marker into a comment.
        const isOwn = (comment: unknown) =>
          user
            ? textAt(comment, ...author) === login
            : String(valueAt(comment, 'performed_via_github_app', 'id')) ===
              endpoint.secretValue('githubAppID');
        const existing = listAt(parseJsonBody(await call(`${commentsPath(request)}?${query}`))).find(
          (comment) => isOwn(comment) && textAt(comment, 'body').includes(marker),
        );
        const content = { body: `${marker}\n\n${markdownPost(notification, alert)}` };
        if (existing) await call(commentPath(request, valueAt(existing, 'id')), content, editMethod);
        else await call(commentsPath(request), content);
      };
    },
  };
}

function requestNumberOf({ metadata }: Notification): string {
  const request = metadata?.change_request ?? '';
  if (/^\d+$/.test(request)) return request;
  throw new UnsendableEvent('InvalidConfig', 'its change_request is not the number of a pull request', {
    fix: 'Correct the annotation event.toolkit.fluxcd.io/change_request',
    terminal: true,
  });
}
