import * as argocd from '../controllers/argocd/index.ts';
import * as grant from '../controllers/grant/index.ts';
import * as helm from '../controllers/helm/index.ts';
import * as image from '../controllers/image/index.ts';
import * as kustomize from '../controllers/kustomize/index.ts';
import * as notification from '../controllers/notification/index.ts';
import * as source from '../controllers/source/index.ts';
import { allOf } from '../runtime/validation.ts';

/** The controllers' own validation of a spec, for any kind. */
export const validate = allOf(
  ...[argocd, grant, helm, image, kustomize, notification, source].map((controller) => controller.validate),
);
