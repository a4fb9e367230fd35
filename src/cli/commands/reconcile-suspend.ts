import { Command } from 'commander';
import type { ReconcileFlags, SuspendFlags } from '../cluster/reconcile-suspend.ts';
import { KINDS_HELP, withExamples, withSessionFlags } from '../flags.ts';

const actions = () => import('../cluster/reconcile-suspend.ts');

export const reconcileCommand = new Command('reconcile')
  .description('Reconcile an object now, and wait for the outcome')
  .usage('<kind> <name> [options]')
  .argument('<kind...>', 'a kind, then a name')
  .option('--with-source', 'reconcile its sources first')
  .option('--force', 'for a HelmRelease, upgrade even if nothing changed')
  .option('--reset', 'for a HelmRelease, forget its failures')
  .action(async (words: string[], flags: ReconcileFlags) => (await actions()).runReconcile(words, flags));

withExamples(
  withSessionFlags(reconcileCommand),
  [
    'reconcile source git fleet',
    'reconcile ks apps --with-source',
    'reconcile hr cart -n shop --force --reset',
  ],
  KINDS_HELP,
);

function suspendOrResumeCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .usage('<kind> <name...|--all> [options]')
    .argument('<kind...>', 'a kind, then names')
    .option('--all', 'every object of the kind in the namespace');
}

export const suspendCommand = suspendOrResumeCommand('suspend', 'Stop all work on objects').action(
  async (words: string[], flags: SuspendFlags) => (await actions()).runSuspend(words, flags),
);

withExamples(
  withSessionFlags(suspendCommand),
  ['suspend image update cart -n shop', 'suspend ks --all'],
  KINDS_HELP,
);

export const resumeCommand = suspendOrResumeCommand('resume', 'Resume reconciling suspended objects')
  .option('--wait', 'wait for the outcome (default: only for one named object)')
  .option('--no-wait', "don't wait")
  .action(async (words: string[], flags: SuspendFlags) => (await actions()).runResume(words, flags));

withExamples(
  withSessionFlags(resumeCommand),
  ['resume hr cart -n shop', 'resume ks --all --wait'],
  KINDS_HELP,
);
