import { z } from 'zod';
import { Failure, messageOf } from '../../base/failure.ts';
import { listOrEmpty } from '../../base/schemas.ts';
import { parseYaml } from '../../dialects/yaml.ts';

const text = z.string().optional();

const cluster = z.object({
  server: z.string().default(''),
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().optional(),
  'tls-server-name': text,
  'proxy-url': text,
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
  'as-groups': z.array(z.string()).optional(),
  'auth-provider': z.object({ name: z.string() }).optional(),
  exec: z
    .object({
      apiVersion: z.string().default('client.authentication.k8s.io/v1'),
      command: z.string(),
      args: listOrEmpty(z.string()),
      env: listOrEmpty(z.object({ name: z.string(), value: z.string() })),
      installHint: text,
      provideClusterInfo: z.boolean().optional(),
    })
    .optional(),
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
  /** Paths inside the file are relative to this. */
  folder: string;
  content: z.infer<typeof kubeconfig>;
}

export interface SelectedContext {
  cluster: z.infer<typeof cluster>;
  clusterFolder: string;
  user: z.infer<typeof user>;
  userFolder: string;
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

/** As in kubectl, the first file that defines a name wins. */
export function selectContext(files: readonly KubeconfigFile[], wanted?: string): SelectedContext {
  const contexts = files.flatMap(({ content }) => content.contexts);
  const name = wanted ?? files.map(({ content }) => content['current-context']).find(Boolean);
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
    .flatMap(({ folder, content }) => content.clusters.map((entry) => ({ ...entry, folder })))
    .find((entry) => entry.name === context.cluster);
  const userFound = files
    .flatMap(({ folder, content }) => content.users.map((entry) => ({ ...entry, folder })))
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
    clusterFolder: clusterFound.folder,
    user: userFound?.user ?? {},
    userFolder: userFound?.folder ?? '',
    namespace: context.namespace,
  };
}
