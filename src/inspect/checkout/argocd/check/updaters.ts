/** Settings that are valid, but that the controller would never read. */
import { Application, ApplicationSet } from '../../../../api/application.ts';
import { ANNOTATION_PREFIX, hasImageList } from '../../../../api/application-annotations.ts';
import {
  matchingApplicationRef,
  otherNamespacesOf,
  targetNamespaceOf,
} from '../../../../api/application-refs.ts';
import { ImageUpdater } from '../../../../api/image-updater.ts';
import { kindOf } from '../../../../api/kinds.ts';
import { unlessInvalid } from '../../../../base/failure.ts';
import { formatFieldPath } from '../../../../base/field-path.ts';
import { formatRef } from '../../../../base/objects.ts';
import { refusalOf } from '../../../../runtime/access/access-denied.ts';
import { tryParse } from '../../../../runtime/observations.ts';
import type { Problem } from '../../check/findings.ts';
import { schemaProblemsOf } from '../../check/schema.ts';
import { fieldAt } from '../../walk/locate.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import {
  type ArgoObject,
  annotationsFieldOf,
  hasUnknownPart,
  imageListFieldOf,
  isOfType,
} from '../argo-object.ts';
import type { ArgoFindings } from '../declarations.ts';
import { claimsOn, type DeclaredClaim } from '../followed.ts';
import { correctTypeOf } from '../misspelt-kinds.ts';

export function checkSelection(argo: ArgoCheckout, findings: ArgoFindings): void {
  for (const declared of argo.selected) {
    const { object } = declared;
    if (correctTypeOf(object)) continue;
    const kind = kindOf(object);
    const resource = kind && tryParse(kind, object);
    for (const [at, problem, severity = 'error'] of kind ? schemaProblemsOf({ object, resource }) : [])
      findings.add(declared, at, severity, problem);
    if (isOfType(object, ImageUpdater)) checkEntries(declared, argo, findings);

    const claim = isOfType(object, Application) ? allowedClaimOn(declared, argo, findings) : undefined;
    const list =
      isOfType(object, Application) &&
      !hasImageList(object.metadata.annotations) &&
      imageListFieldOf(declared.written);
    if (list) {
      findings.add(declared, list, 'warning', {
        reason: 'AnnotationsIgnored',
        message: `${formatFieldPath(list)} is not read`,
        fix: `Write it as ${ANNOTATION_PREFIX}image-list in metadata.annotations`,
      });
      continue;
    }
    const field = annotationsFieldOf(object);
    const keys = Object.keys(Object(fieldAt(object, field))).filter((key) =>
      key.startsWith(ANNOTATION_PREFIX),
    );
    const key = keys.find((one) => one.endsWith('/image-list')) ?? keys[0];
    const unread = key && whyUnread(declared, claim, argo);
    if (unread) findings.add(declared, [...field, key], unread.isCertain ? 'warning' : 'note', unread);
  }
}

/** Reports each better claim that has no Grant. */
function allowedClaimOn(application: ArgoObject, argo: ArgoCheckout, findings: ArgoFindings) {
  for (const claim of claimsOn(application, argo)) {
    const request = { from: claim.updater, to: application.id, use: 'write' } as const;
    const decision = argo.decide(request);
    if (decision.allowed) return claim;
    if (hasUnknownPart(request)) continue;
    // A pattern asks only for the namespaces that agree.
    const updater = tryParse(ImageUpdater, claim.declared.object);
    const { namespace } = application.id;
    const isNamed =
      updater && [targetNamespaceOf(updater), ...otherNamespacesOf(updater).entries].includes(namespace);
    const severity = isNamed && argo.knowsFlags ? 'error' : 'warning';
    findings.add(claim.declared, claim.at, severity, refusalOf(request, argo.tenancy, decision));
  }
  return undefined;
}

function whyUnread(
  { id, object }: ArgoObject,
  claim: DeclaredClaim | undefined,
  argo: ArgoCheckout,
): (Problem & { isCertain: boolean }) | undefined {
  const unread = (why: string, fix: string, isCertain = true) => ({
    reason: 'AnnotationsIgnored',
    message: `its annotations for image updates are not read${why}`,
    fix,
    isCertain,
  });
  if (isOfType(object, ApplicationSet))
    return unread(", because they are not the template's", 'Move them to spec.template.metadata.annotations');
  if (!isOfType(object, Application))
    return unread(', because it is no Application', 'Move them to the Application that deploys it');
  if (claim && !claim.useAnnotations)
    return unread(
      `, because ${formatRef(claim.updater)} selects it`,
      'Remove them, or set useAnnotations in that entry',
    );
  if (!hasImageList(object.metadata.annotations)) {
    const isTemplate = hasUnknownPart(Object.keys(object.metadata.annotations ?? {}));
    return isTemplate
      ? undefined
      : unread(', because it has no image-list', `Add ${ANNOTATION_PREFIX}image-list, or remove them`);
  }
  const follows = claim !== undefined || argo.followsAnnotationsIn(id.namespace);
  if (follows || hasUnknownPart(id.namespace)) return undefined;
  const fix = `Add ${id.namespace} to that flag, or select it with an ImageUpdater`;
  return unread(` unless --application-namespaces has ${id.namespace}`, fix, follows === false);
}

/** An entry that selects nothing may be for Applications that are declared elsewhere. */
function checkEntries(declared: ArgoObject, argo: ArgoCheckout, findings: ArgoFindings): void {
  const updater = tryParse(ImageUpdater, declared.object);
  const applications = argo.objects.filter(({ object }) => isOfType(object, Application));
  if (!updater || applications.some(({ id }) => hasUnknownPart(id))) return;
  for (const [index, entry] of updater.spec.applicationRefs.entries()) {
    const alone = { ...updater, spec: { ...updater.spec, applicationRefs: [entry] } };
    const selects = ({ object }: ArgoObject) => matchingApplicationRef(alone, object.metadata) !== undefined;
    if (unlessInvalid(() => applications.some(selects)) !== false) continue;
    const at = ['spec', 'applicationRefs', index];
    const inOwnNamespace = ({ object }: ArgoObject) => ({
      ...object.metadata,
      namespace: targetNamespaceOf(updater),
    });
    const elsewhere = applications.find((one) => matchingApplicationRef(alone, inOwnNamespace(one)));
    if (!elsewhere) {
      const message = 'this entry selects no Application of this checkout';
      findings.add(declared, at, 'note', { reason: 'DefinedElsewhere', message });
      continue;
    }
    const { namespace } = elsewhere.id;
    findings.add(declared, at, 'warning', {
      reason: 'NoApplication',
      message: `this entry doesn't select ${formatRef(elsewhere.id)}, which is in another namespace`,
      fix: `Move the ImageUpdater to ${namespace}, or list ${namespace} in its annotation fairlead.dev/application-namespaces`,
    });
  }
}
