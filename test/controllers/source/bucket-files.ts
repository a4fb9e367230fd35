import { toYaml } from '../../../lab/manifests.ts';
import { configMap } from '../../support/builders.ts';

/** The names sort differently by UTF-16 units and by bytes, and need escaping in URLs and in XML. */
export const shopObjects = {
  '.sourceignore': '*.bak\r\n',
  'shop/cart.yaml': toYaml(configMap('cart')),
  'shop/promo.yaml': toYaml(configMap('promo')),
  'shop/old.bak': 'left out by .sourceignore',
  'shop/drafts/next.yaml': 'left out by spec.ignore',
  'shop/notes/.sourceignore': 'logo.png',
  'shop/notes/logo.png': 'no rule but those two applies',
  'shop/notes/a b+c&d=%41?.txt': 'signs',
  'shop/notes/\uFF5E.txt': 'a wave',
  'shop/notes/\u{1F6D2}.txt': 'a cart',
  'shop/notes/empty.txt': '',
  'blog/post.yaml': 'outside the prefix',
};

export const shopFilter = { prefix: 'shop/', ignore: 'drafts/' };

/** What Flux's source-controller makes of them. test/peers/live/buckets.test.ts checks that it still does. */
export const fromFlux = {
  revisions: {
    s3: 'sha256:07e7a8ec811b3154ed3e7e178810197627d1fa5376f0d3d87e9ec4f45f627696',
    gcp: 'sha256:28d9592ba78e2ea297e84ab2d1a41e092e8d1669809a6651e0f04d4f00009b97',
    azure: 'sha256:1abc9c94e6040eca601819ac5ad3280e2ddf639d3dfdc1242d430b85335d0f9e',
  },
  files: Object.keys(shopObjects)
    .filter((key) => !/\.bak$|drafts|^blog/.test(key))
    .sort(),
  announcement: "stored artifact with 8 fetched files from 'shop' bucket",
};
