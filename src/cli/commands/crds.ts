import { Command } from 'commander';

export const crdsCommand = new Command('crds')
  .description('Print the CustomResourceDefinitions that Fairlead needs')
  .option('--json', 'print one JSON List instead of YAML')
  .addHelpText('after', '\nExample:\n  fairlead crds | kubectl apply --server-side -f -')
  .action(async (options: { json?: boolean }) => (await import('../crds.ts')).printCrds(options));
