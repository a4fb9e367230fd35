import type { LoopDefinition } from '../../runtime/loop.ts';
import { imageUpdateAutomations } from './automation/automation.ts';
import { imagePolicies } from './image-policy.ts';
import { imageRepositories } from './image-repository.ts';
import { Scans } from './scans.ts';

export { followingOf } from './automation/followed-policies.ts';
export { checkTemplate } from './automation/message.ts';

export function loops(services: Parameters<typeof imageUpdateAutomations>[0]): LoopDefinition[] {
  const { mirrors } = services;
  const scans = new Scans();
  return [imageRepositories(scans, mirrors), imagePolicies(scans, mirrors), imageUpdateAutomations(services)];
}
