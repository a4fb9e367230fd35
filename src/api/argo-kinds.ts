import { Alert } from './alert.ts';
import { ApplicationReport } from './application-report.ts';
import type { Kind } from './define-kind.ts';
import { Grant } from './grant.ts';
import { ImageUpdater } from './image-updater.ts';
import { servedKinds } from './kinds.ts';
import { Provider } from './provider.ts';
import { Receiver } from './receiver.ts';

/** Such an instance updates Applications, may send their Alerts, and applies nothing. So it needs few rights. */
export function servesOnlyArgo(controllers: readonly string[]): boolean {
  return (
    controllers.includes('argocd') && controllers.every((name) => ['argocd', 'notification'].includes(name))
  );
}

/** The kinds whose CRDs an instance with these controllers needs. */
export function kindsNeededBy(controllers: readonly string[]): readonly Kind[] {
  if (!servesOnlyArgo(controllers)) return servedKinds;
  const notifications = controllers.includes('notification') ? [Receiver, Alert, Provider] : [];
  return [...notifications, ImageUpdater, Grant, ApplicationReport];
}
