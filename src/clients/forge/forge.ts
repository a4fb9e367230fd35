import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { type HttpRequest, request } from '../http/client.ts';
import { jsonOf, statusFailure } from '../http/response.ts';

export interface Branches {
  head: string;
  base: string;
}

export interface Description {
  title: string;
  body: string;
}

export interface PullRequest extends Description {
  number: number;
  url: string;
}

export interface Standing {
  open?: PullRequest;
  /** With none open: the last commit of the latest one that was merged or closed. */
  spentTip?: string;
}

/** One vendor's API for pull requests within one repository. */
export interface Forge {
  /** The API's root, given a server's address. */
  apiRoot(server: string): string;
  /** The path below the root that stands for the repository, given the parts of its path. */
  repositoryPath(parts: readonly string[]): string;
  standing(api: ForgeApi, branches: Branches): Promise<Standing>;
  open(api: ForgeApi, branches: Branches, description: Description): Promise<PullRequest>;
  update(api: ForgeApi, number: number, change: Description | 'close'): Promise<void>;
  addLabels(api: ForgeApi, number: number, labels: readonly string[]): Promise<unknown>;
}

const TOKEN_FIX = 'Use a token that may read and write pull requests of this repository';

/** JSON calls below one repository's address. */
export class ForgeApi {
  /** The parts of the repository's path. */
  readonly parts: readonly string[];
  readonly #settings: Pick<HttpRequest, 'signal' | 'credentials' | 'connection' | 'timeoutMs'> & {
    url: string;
  };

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
    const response = await request({
      ...this.#settings,
      url: this.#settings.url + path,
      method,
      headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw statusFailure(response, { 401: TOKEN_FIX, 403: TOKEN_FIX });
    const answer = schema.safeParse(jsonOf(response));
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
