import { validate as argocd } from '../controllers/argocd/validate.ts';
import { validate as grant } from '../controllers/grant/validate.ts';
import { validate as helm } from '../controllers/helm/validate.ts';
import { validate as image } from '../controllers/image/validate.ts';
import { validate as kustomize } from '../controllers/kustomize/validate.ts';
import { validate as notification } from '../controllers/notification/validate.ts';
import { validate as source } from '../controllers/source/validate.ts';
import { allOf } from '../runtime/validation.ts';

/** The controllers' own validation of a spec, for any kind. */
export const validate = allOf(argocd, grant, helm, image, kustomize, notification, source);
