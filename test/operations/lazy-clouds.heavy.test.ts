import {
  configMap,
  expect,
  gitRepository,
  imageRepository,
  kustomization,
  labTest,
} from '../support/index.ts';

const test = labTest({ controller: false });

const asModule = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
const hook = `
  import { writeSync } from 'node:fs';
  export function load(url, context, next) {
    writeSync(2, 'loading ' + url + '\\n');
    return next(url, context);
  }`;
const logImports = asModule(
  `import { register } from 'node:module'; register(${JSON.stringify(asModule(hook))});`,
);

test("a cloud's SDK, like other large packages, is loaded only when an object needs it", async ({
  cluster,
  git,
  registry,
  startController,
}) => {
  const { daemon } = await startController({ nodeArgs: ['--import', logImports] });
  const vendors = () =>
    new Set(
      daemon
        .log()
        .match(
          /(?<=^loading .*\/node_modules\/)(?:@aws-sdk|@smithy|@azure|google-auth-library|@sigstore|yaml\b)/gm,
        ),
    );
  await git.push({ 'cart.yaml': configMap('cart') });
  await registry.push('cart', '1.0.0');
  const objects = [
    gitRepository('shop', git.url),
    kustomization('shop', { targetNamespace: cluster.namespace }),
    imageRepository('cart', registry.image('cart'), { insecure: true }),
  ];
  await cluster.apply(...objects);
  for (const object of objects) await cluster.untilReady(object);
  expect(vendors()).toEqual(new Set());

  // The lab's controller has no identity, so this fails before any request.
  const inAws = imageRepository('aws', '123456789012.dkr.ecr.eu-west-1.amazonaws.com/cart', {
    provider: 'aws',
  });
  await cluster.apply(inAws);
  await cluster.untilFailed(inAws, 'AuthenticationFailed', /no AWS credentials/);
  expect(vendors()).toEqual(new Set(['@aws-sdk', '@smithy']));
});
