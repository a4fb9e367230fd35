import { gitActions, signingKey } from '../actions/git.ts';
import { publishedActions } from '../actions/published.ts';
import { cosignKey, registryActions } from '../actions/registry.ts';
import { labCertificates, otherOrigin, proxyUrl, silentHost, tlsFront, tlsRedirect } from '../fronts.ts';
import type { Area } from './area.ts';

export const source: Area = {
  actions: { ...gitActions, ...registryActions, ...publishedActions },
  placeholders: {
    git: async (world, name) => (await world.repository(name)).url,
    ssh: async (world, name) => (await world.repository(name)).sshUrl,
    'ssh-key': async (world, name) => (await (await world.repository(name)).sshCredentials()).identity,
    'known-hosts': ({ stage }) => stage.gitea.knownHosts,
    'known-hosts-without-brackets': ({ stage }) => stage.gitea.knownHosts.replace(/[[\]]/g, ''),
    password: ({ stage }) => stage.gitea.password,
    registry: async (world, name) => (await world.registry(name)).prefix,
    'docker-config': async (world) => (await world.registry()).dockerConfig(),
    charts: async (world, name) => (await world.chartServer(name)).url,
    signer: async (world, name) => (await signingKey(world, name)).publicKey,
    'cosign-key': (_, name) => String(cosignKey(name).publicKey.export({ type: 'spki', format: 'pem' })),
    'git-elsewhere': async (world, name) => otherOrigin(world, (await world.repository(name)).url),
    'tls-git': async (world) => tlsFront(world, (await world.repository()).url),
    'tls-registry': async (world) => tlsFront(world, (await world.registry()).prefix),
    'tls-charts': async (world) => tlsFront(world, (await world.chartServer()).url),
    'tls-redirect': async (world) => tlsRedirect(world, (await world.chartServer()).url),
    'tls-ca': async () => (await labCertificates()).authority.cert,
    'tls-cert': async () => (await labCertificates()).issued.cert,
    'tls-key': async () => (await labCertificates()).issued.key,
    proxy: proxyUrl,
    silent: silentHost,
  },
  phrases: [
    /^stored artifact(?: for revision| for digest|: revision| with revision) '[^']*'/,
    /^stored (artifact for commit|fetched index)/,
    /^(pulled|packaged) '[^']*' chart with version '[^']*'/,
    /^failed to (checkout and determine revision|determine artifact digest|determine the artifact tag|pull artifact)/,
    /^failed to verify the signature using provider '[^']*'/,
    /^failed to (fetch Helm repository index|load Helm repository from index YAML)/,
    /^(invalid chart reference|(chart pull|chart package|chart verification|values files merge|dependency build) error)/,
    /^(git repository is empty|verified signature of|resolved \d+ chart dependencies)/,
    /^(external artifacts reconciled|reconciliation succeeded, generated \d+ artifact)/,
  ],
  leftOut: [
    /^\w+\/\S+ status\.(artifact|includedArtifacts\.\d+)\.(url|path|digest|size)$/,
    /^\w+\/\S+ status\.url$/,
    /^ArtifactGenerator\/\S+ status\.(observedSourcesDigest|inventory\.\d+\.(digest|filename))$/,
    // Flux removes an old archive once it is a minute old.
    /^events \S+ info GarbageCollectionSucceeded$/,
    // A race in Flux: it packs a chart twice, and compares the second archive with the digest of the first.
    /^events HelmChart\/\S+ error ArtifactVerificationFailed$/,
  ],
};
