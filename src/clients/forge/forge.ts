import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { type HttpRequest, httpRequest } from '../http/client.ts';
import { parseJsonBody, statusFailure } from '../http/response.ts';

export interface PullRequestBranches {
  head: string;
  base: string;
}

export interface PullRequestText {
  title: string;
  body: string;
}

export interface PullRequest extends PullRequestText {
  number: number;
  url: string;
}

export interface PullRequestState {
  open?: PullRequest;
  /** If none is open: the head commit of the latest merged or closed pull request. */
  closedTip?: string;
}

/** One vendor's API for pull requests within one repository. */
export interface Forge {
  /** The API's root, given a server's address. */
  apiRoot(server: string): string;
  /** The repository's path below the API root, given the segments of its Git path. */
  repositoryPath(parts: readonly string[]): string;
  getState(api: ForgeApi, branches: PullRequestBranches): Promise<PullRequestState>;
  open(api: ForgeApi, branches: PullRequestBranches, description: PullRequestText): Promise<PullRequest>;
  update(api: ForgeApi, number: number, change: PullRequestText | 'close'): Promise<void>;
  addLabels(api: ForgeApi, number: number, labels: readonly string[]): Promise<unknown>;
}

const TOKEN_FIX = 'Use a token that may read and write pull requests of this repository';

/** JSON calls below one repository's address. */
export class ForgeApi {
  /** The parts of the repository's path. */
  readonly parts: readonly string[];
  readonly #settings: HttpRequest & { url: string };

  constructor(parts: readonly string[], settings: HttpRequest & { url: string }) {
    this.parts = parts;
    this.#settings = settings;
  }

  get<T>(schema: z.ZodType<T>, path: string, query: Record<string, string> = {}): Promise<T> {
    return this.#call(schema, 'GET', `${path}?${new URLSearchParams(query)}`);
  }

  post<T>(schema: z.ZodType<T>, path: string, body: object): Promise<T> {
    return this.#call(schema, 'POST', path, body);
  }

  async change(method: 'PUT' | 'PATCH', path: string, body: object): Promise<void> {
    await this.#call(z.unknown(), method, path, body);
  }

  async #call<T>(
    schema: z.ZodType<T>,
    method: HttpRequest['method'],
    path: string,
    body?: object,
  ): Promise<T> {
    const response = await httpRequest({
      ...this.#settings,
      url: this.#settings.url + path,
      method,
      headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw statusFailure(response, { 401: TOKEN_FIX, 403: TOKEN_FIX });
    const answer = schema.safeParse(parseJsonBody(response));
    if (answer.success) return answer.data;
    throw new Failure('InvalidResponse', `${response.label} did not answer as this kind of forge does`, {
      fix: 'Check the kind of forge and the address of its API',
    });
  }
}

export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
