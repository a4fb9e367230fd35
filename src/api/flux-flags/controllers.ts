/** Flux's controllers, by the names of their programs. */
export const fluxControllers = [
  'source-controller',
  'source-watcher',
  'kustomize-controller',
  'helm-controller',
  'image-reflector-controller',
  'image-automation-controller',
  'notification-controller',
] as const;
export type FluxControllerName = (typeof fluxControllers)[number];

export type Controllers = readonly FluxControllerName[];

export const KUSTOMIZE: Controllers = ['kustomize-controller'];
export const HELM: Controllers = ['helm-controller'];
export const APPLIERS: Controllers = [...KUSTOMIZE, ...HELM];

export function allExcept(excluded: Controllers): Controllers {
  return fluxControllers.filter((name) => !excluded.includes(name));
}
