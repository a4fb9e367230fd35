/** The names of the clouds' servers. A token opens a whole account, so only these get one. */
import { Failure } from '../../base/failure.ts';

const ECR =
  /^\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.(?:amazonaws\.(?:com|com\.cn|eu)|on\.aws|sc2s\.sgov\.gov|c2s\.ic\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$/;
const CODECOMMIT = /^git-codecommit(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.amazonaws\.com(?:\.cn)?$/;

export const PUBLIC_ECR = 'public.ecr.aws';

/** Undefined for any other registry. */
export function ecrRegionOf(registry: string): string | undefined {
  return registry === PUBLIC_ECR ? 'us-east-1' : ECR.exec(registry)?.[1];
}

/** `suffix` is that of a private Azure cloud. */
export function isAzureRegistry(registry: string, suffix?: string): boolean {
  if (suffix && registry.endsWith(`.${suffix.replace(/^\./, '')}`)) return true;
  return /^[a-z0-9.-]+\.azurecr\.(?:io|cn|de|us)$/.test(registry);
}

export function isGoogleRegistry(registry: string): boolean {
  return /^(?:(?:[a-z0-9.-]+\.)?gcr\.io|[a-z0-9-]+-docker\.pkg\.dev|docker\.s3nsregistry\.fr)$/.test(
    registry,
  );
}

/** Throws unless `url` is that of a CodeCommit repository over HTTPS. */
export function codeCommitRegionOf(url: string): string {
  const region = CODECOMMIT.exec(httpsHostOf(url))?.[1];
  if (region) return region;
  throw new Failure(
    'AuthenticationFailed',
    'the provider aws needs the HTTPS URL of a CodeCommit repository',
    {
      fix: 'Write https://git-codecommit.REGION.amazonaws.com/v1/repos/NAME, or remove spec.provider',
      terminal: true,
    },
  );
}

export function isAzureDevOps(url: string): boolean {
  return /^(?:dev\.azure\.com|[a-z0-9-]+\.visualstudio\.com)$/.test(httpsHostOf(url));
}

export function isGoogleGit(url: string): boolean {
  return /^(?:source\.developers\.google\.com|[a-z0-9.-]+\.sourcemanager\.dev)$/.test(httpsHostOf(url));
}

function httpsHostOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === 'https:' ? url.hostname : '';
}
