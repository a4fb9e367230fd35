import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { Failure, messageOf } from '../../base/failure.ts';
import { listOrEmpty } from '../../base/schemas.ts';
import { parseYaml } from '../../dialects/yaml.ts';

/** Go reads `null` as a field that isn't set. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
const text = optional(z.string());

const cluster = z.object({
  server: z.string().default(''),
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': optional(z.boolean()),
  'tls-server-name': text,
  'proxy-url': text,
  extensions: optional(z.array(z.object({ name: z.string(), extension: z.unknown().optional() }))),
});

const user = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-uid': text,
  'as-groups': optional(z.array(z.string())),
  'as-user-extra': optional(z.record(z.string(), z.array(z.string()))),
  'auth-provider': optional(
    z.object({ name: z.string(), config: optional(z.record(z.string(), optional(z.coerce.string()))) }),
  ),
  exec: optional(
    z.object({
      apiVersion: z.string().default('client.authentication.k8s.io/v1'),
      command: z.string(),
      args: listOrEmpty(z.string()),
      env: listOrEmpty(z.object({ name: z.string(), value: z.string() })),
      installHint: text,
      interactiveMode: z.enum(['Never', 'IfAvailable', 'Always']).optional().catch(undefined),
      provideClusterInfo: optional(z.boolean()),
    }),
  ),
});

const kubeconfig = z.object({
  'current-context': text,
  clusters: listOrEmpty(z.object({ name: z.string(), cluster })),
  users: listOrEmpty(z.object({ name: z.string(), user: user.nullish() })),
  contexts: listOrEmpty(
    z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: text, namespace: text }) }),
  ),
});

export interface KubeconfigFile {
  /** Paths inside the file are relative to its folder. */
  path: string;
  content: z.infer<typeof kubeconfig>;
}

export interface SelectedContext {
  cluster: z.infer<typeof cluster>;
  clusterFolder: string;
  user: z.infer<typeof user>;
  userName: string;
  /** The file that defines the user. */
  userFile: string;
  namespace: string | undefined;
}

export function invalidKubeconfig(message: string, fix: string): Failure {
  return new Failure('InvalidKubeconfig', message, { fix });
}

export function parseKubeconfig(source: string, name: string): KubeconfigFile['content'] {
  const fix = 'Give a kubeconfig as "kubectl config view --raw --flatten" prints it';
  let document: unknown;
  try {
    document = parseYaml(source);
  } catch (error) {
    throw invalidKubeconfig(`${name} is not valid YAML: ${messageOf(error)}`, fix);
  }
  const { data, error } = kubeconfig.safeParse(document ?? {});
  if (data) return data;
  const [issue] = error.issues;
  throw invalidKubeconfig(`${name} is not a kubeconfig: ${issue?.path.join('.')}: ${issue?.message}`, fix);
}

export function currentContextOf(files: readonly KubeconfigFile[]): string | undefined {
  return files.map(({ content }) => content['current-context']).find(Boolean);
}

/** As in kubectl, the first file that defines a name wins. */
export function selectContext(files: readonly KubeconfigFile[], wanted?: string): SelectedContext {
  const contexts = files.flatMap(({ content }) => content.contexts);
  const name = wanted ?? currentContextOf(files);
  const context = contexts.find((entry) => entry.name === name)?.context;
  if (!context) {
    throw invalidKubeconfig(
      name
        ? `the kubeconfig has no context ${JSON.stringify(name)}`
        : 'the kubeconfig has no current-context',
      `Choose one of its contexts: ${contexts.map((entry) => entry.name).join(', ') || 'it has none'}`,
    );
  }
  const clusterFound = files
    .flatMap(({ path, content }) => content.clusters.map((entry) => ({ ...entry, path })))
    .find((entry) => entry.name === context.cluster);
  const userFound = files
    .flatMap(({ path, content }) => content.users.map((entry) => ({ ...entry, path })))
    .find((entry) => entry.name === context.user);
  if (!clusterFound?.cluster.server || (context.user && !userFound)) {
    const missing = clusterFound?.cluster.server ? `user ${context.user}` : `cluster ${context.cluster}`;
    throw invalidKubeconfig(
      `the context ${name} names the ${missing}, which is not defined`,
      'Add it to the kubeconfig',
    );
  }
  return {
    cluster: clusterFound.cluster,
    clusterFolder: dirname(clusterFound.path),
    user: userFound?.user ?? {},
    userName: context.user ?? '',
    userFile: userFound?.path ?? '',
    namespace: context.namespace,
  };
}

/** From a field that ends in `-data`, or else from the file that its twin names. */
export async function readPem(
  data: string | undefined,
  path: string | undefined,
  folder: string,
): Promise<string | undefined> {
  if (data) return Buffer.from(data, 'base64').toString();
  if (!path) return undefined;
  return readFile(resolve(folder, path), 'utf8').catch((error: unknown) => {
    throw invalidKubeconfig(
      `a file that the kubeconfig names can't be read: ${messageOf(error)}`,
      'Correct its path',
    );
  });
}
