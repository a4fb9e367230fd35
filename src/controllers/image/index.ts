import type { LoopDefinition } from '../../runtime/loop.ts';
import { imageUpdateAutomations } from './automation/loop.ts';
import { imagePolicies } from './image-policy.ts';
import { imageRepositories } from './image-repository.ts';
import { ScanStore } from './scan-store.ts';

export function loops(services: Parameters<typeof imageUpdateAutomations>[0]): LoopDefinition[] {
  const { mirrors } = services;
  const scans = new ScanStore();
  return [imageRepositories(scans, mirrors), imagePolicies(scans, mirrors), imageUpdateAutomations(services)];
}
