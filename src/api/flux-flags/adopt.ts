/** Turns the flags of Flux's controllers into those of one Fairlead process that does the same. */
import { groupBy } from '../../base/collections.ts';
import { asFailure, unlessInvalid } from '../../base/failure.ts';
import { parseSelector } from '../selectors.ts';
import { booleanFlags, type FlagRow, flagRows, flagsWithoutEffect, plumbingFlags } from './flags.ts';
import {
  type FeatureGates,
  featureGates,
  formatGates,
  type GateName,
  type GateRow,
  gateEntries,
  gateNames,
  gateRows,
  gatesWithoutEffect,
  parseGate,
  parseGoBoolean,
} from './gates.ts';
import { type FluxProcess, fluxMinorOf, type GivenFlag, givenFlags, hasUnknownVariable } from './process.ts';

export interface NotAdopted {
  /** Fairlead's flag without dashes, or a gate. If the user decides this setting, the matter is settled. */
  setting: string;
  isGate: boolean;
  /** `conflict`: the controllers disagree. `unreadable`: the value can't be known. `unsupported`: no such setting. */
  cause: 'conflict' | 'unreadable' | 'unsupported';
  message: string;
  fix: string;
}

export interface Adoption {
  /** Arguments of `fairlead run`, each as `--flag` or `--flag=value`. Defaults are left out. */
  args: string[];
  /** What the `--feature-gates` among them amounts to. */
  gates: FeatureGates;
  /** Sentences about what was adopted although no argument says so. */
  notes: string[];
  /** As written, such as `--requeue-dependency=5s` or `--feature-gates=OOMWatch=true`. Plumbing is not listed. */
  withoutEffect: string[];
  notAdopted: NotAdopted[];
}

interface Reading {
  process: FluxProcess;
  flags: GivenFlag[];
  gates: Map<string, boolean>;
}

/** What one process has for a setting. `value` is empty if the flag is absent or at its default. */
interface Vote {
  process: FluxProcess;
  value: string;
}

/** The values to give Fairlead's flag, or the votes that no one value satisfies. */
type Merged = { values: string[] } | { conflict: Vote[] };

const MIGRATING = 'see docs/migrating.md';
const LIST_SEPARATOR = '\n';

/** `processes` are the controllers that one instance of Fairlead replaces. */
export function adoptFluxFlags(processes: readonly FluxProcess[]): Adoption {
  const adoption: Adoption = {
    args: [],
    gates: featureGates(),
    notes: [],
    withoutEffect: [],
    notAdopted: [],
  };
  const readings = processes.map((process) => read(process, adoption));
  for (const row of flagRows) adoptFlag(row, readings, adoption);
  const gates = gateNames.map((name) => [name, adoptGate(name, readings, adoption)]);
  adoption.gates = featureGates(Object.fromEntries(gates));
  const list = formatGates(adoption.gates);
  if (list) adoption.args.push(`--feature-gates=${list}`);
  return { ...adoption, withoutEffect: [...new Set(adoption.withoutEffect)] };
}

function nameOf({ name, controller }: FluxProcess): string {
  return name ?? controller;
}

/** Reports the flags and gates that no row will look at. */
function read(process: FluxProcess, { withoutEffect, notAdopted }: Adoption): Reading {
  const flags = givenFlags(process);
  const gates = new Map<string, boolean>();
  for (const { name, value } of flags) {
    if (name === 'feature-gates') {
      for (const entry of gateEntries(value)) {
        try {
          const [gate, isOn] = parseGate(entry);
          gates.set(gate, isOn);
          if (gatesWithoutEffect.includes(gate)) withoutEffect.push(`--feature-gates=${gate}=${isOn}`);
        } catch (error) {
          notAdopted.push(unreadGate(process, entry, error));
        }
      }
    } else if (name === 'events-addr' && postsElsewhere(process, value)) {
      const message = `${nameOf(process)} posts its events to ${value}, and Fairlead sends its own only to Alerts`;
      const fix = 'Send them there with an Alert and a Provider of the type generic';
      notAdopted.push({ setting: name, isGate: false, cause: 'unsupported', message, fix });
    } else if (!plumbingFlags.includes(name)) {
      const rows = flagRows.filter((row) => row.name === name);
      if (rows.some(({ on }) => on.includes(process.controller))) continue;
      if (rows.length > 0 || flagsWithoutEffect.includes(name)) withoutEffect.push(`--${name}=${value}`);
      else {
        const message = `${nameOf(process)} has --${name}, which is no flag of Flux 2.9 or of Fairlead`;
        const fix = `Check that nothing relies on it; ${MIGRATING}`;
        notAdopted.push({ setting: name, isGate: false, cause: 'unsupported', message, fix });
      }
    }
  }
  return { process, flags, gates };
}

function unreadGate(process: FluxProcess, entry: string, error: unknown): NotAdopted {
  const setting = entry.split('=')[0]?.trim() ?? '';
  if (hasUnknownVariable(entry)) return { ...unreadable(process, entry), setting, isGate: true };
  const message = `${nameOf(process)} has the gate ${entry.trim()}, but ${asFailure(error, 'InvalidUsage').message}`;
  const fix = `Check that nothing relies on it; ${MIGRATING}`;
  return { setting, isGate: true, cause: 'unsupported', message, fix };
}

function unreadable(process: FluxProcess, written: string): Pick<NotAdopted, 'cause' | 'message' | 'fix'> {
  const message = `${nameOf(process)} has ${written}, and its Deployment doesn't hold that variable's value`;
  return { cause: 'unreadable', message, fix: 'Give Fairlead the value as a flag' };
}

/** On notification-controller, the flag is where it listens. */
function postsElsewhere({ controller }: FluxProcess, address: string): boolean {
  return (
    controller !== 'notification-controller' && address !== '' && !/notification-controller/.test(address)
  );
}

function adoptFlag(row: FlagRow, readings: readonly Reading[], adoption: Adoption): void {
  const setting = row.as ?? row.name;
  const votes = readings
    .filter(({ process }) => row.on.includes(process.controller))
    .map(({ process, flags }) => ({ process, value: valueIn(row, flags, process) }));
  const unknown = votes.find(({ value }) => hasUnknownVariable(value));
  if (unknown && typeof row.merge === 'string' && row.merge !== 'tuning') {
    const written = `--${row.name}=${unknown.value}`;
    adoption.notAdopted.push({ setting, isGate: false, ...unreadable(unknown.process, written) });
    return;
  }
  const merged = merge(row, votes);
  if ('conflict' in merged) {
    const fix = `Fairlead is one process: choose its --${setting}, or run an instance for each with --controllers`;
    const message = describeConflict(`--${row.name}`, merged.conflict);
    adoption.notAdopted.push({ setting, isGate: false, cause: 'conflict', message, fix });
    return;
  }
  const isBare = booleanFlags.includes(setting);
  adoption.args.push(...merged.values.map((value) => (isBare ? `--${setting}` : `--${setting}=${value}`)));
  if (merged.values.length === 0)
    adoption.withoutEffect.push(...votes.flatMap(({ value }) => (value ? `--${row.name}=${value}` : [])));
}

function valueIn({ name, type, merge }: FlagRow, flags: readonly GivenFlag[], process: FluxProcess): string {
  const values = flags.flatMap((flag) => (flag.name === name ? flag.value : []));
  if (type === 'list') return values.filter(Boolean).join(merge === 'managers' ? LIST_SEPARATOR : ',');
  const last = values.at(-1) ?? '';
  if (last === '' || hasUnknownVariable(last)) return last;
  if (merge === 'namespace') return parseGoBoolean(last) === false ? process.namespace : '';
  if (booleanFlags.includes(name)) return parseGoBoolean(last) ? 'true' : '';
  return type === 'local' ? `${process.namespace}/${last}` : last;
}

function merge({ merge: rule }: FlagRow, votes: readonly Vote[]): Merged {
  const given = votes.filter(({ value }) => value !== '');
  if (typeof rule === 'object') {
    const largest = Math.max(...given.map(({ value }) => Number(value)).filter(Number.isSafeInteger));
    return { values: largest > rule.raises ? [`${largest}`] : [] };
  }
  switch (rule) {
    case 'equal':
    case 'namespace':
      return unanimous(votes);
    case 'equalIfGiven':
      return unanimous(given);
    case 'tuning': {
      const merged = unanimous(given.filter(({ value }) => !hasUnknownVariable(value)));
      return 'values' in merged ? merged : { values: [] };
    }
    case 'selector':
      return unanimous(withShardsJoined(votes), canonicalSelector);
    case 'managers':
      return overriddenManagers(votes);
  }
}

function unanimous(votes: readonly Vote[], canonical = (value: string) => value): Merged {
  if (new Set(votes.map(({ value }) => canonical(value))).size > 1) return { conflict: [...votes] };
  return { values: votes[0]?.value ? [votes[0].value] : [] };
}

/** Equivalent selectors give the same string. */
export function canonicalSelector(selector: string): string {
  const parsed = unlessInvalid(() => parseSelector(selector));
  if (!parsed) return selector;
  const tests = (parsed.matchExpressions ?? []).map(
    ({ key, operator, values = [] }) => `${key} ${operator} ${values.toSorted()}`,
  );
  return [...new Set(tests)].sort().join(';');
}

/** The shards of a controller, together with its Deployment for the objects of no shard, select everything. */
function withShardsJoined(votes: readonly Vote[]): Vote[] {
  return [...groupBy(votes, ({ process }) => process.controller).values()].flatMap((shards) => {
    const isSharded = new Set(shards.map(({ value }) => canonicalSelector(value))).size > 1;
    const rest = shards.find(({ value }) => selectsUnlabelled(value));
    return isSharded && rest ? { ...rest, value: '' } : shards;
  });
}

function selectsUnlabelled(selector: string): boolean {
  const parsed = unlessInvalid(() => parseSelector(selector));
  const tests = parsed && (parsed.matchExpressions ?? []);
  return tests?.every(({ operator }) => operator === 'DoesNotExist' || operator === 'NotIn') ?? false;
}

/** A manager that only one of the two controllers overrides is written with the kind that it applies to. */
function overriddenManagers(votes: readonly Vote[]): Merged {
  const managersOf = ({ value }: Vote) => [...new Set(value.split(LIST_SEPARATOR).filter(Boolean))].sort();
  const sorted = votes.map((vote) => ({ ...vote, value: managersOf(vote).join(LIST_SEPARATOR) }));
  const byController = [...groupBy(sorted, ({ process }) => process.controller).values()];
  const conflict = byController.find((shards) => 'conflict' in unanimous(shards));
  if (conflict) return { conflict };
  const values = byController.flatMap(([vote]) =>
    managersOf(vote).map((manager) => {
      if (sorted.every((other) => managersOf(other).includes(manager)) && byController.length > 1)
        return manager;
      return `${vote.process.controller === 'helm-controller' ? 'HelmRelease' : 'Kustomization'}/${manager}`;
    }),
  );
  return { values: [...new Set(values)] };
}

function adoptGate(name: GateName, readings: readonly Reading[], adoption: Adoption): boolean | undefined {
  const { default: ours, on, defaultSince = 0, permits }: GateRow = gateRows[name];
  const relevant = readings.filter(({ process }) => on.includes(process.controller));
  if (permits) {
    const given = relevant.flatMap(({ gates }) => gates.get(name) ?? []);
    return given.length > 0 ? given.includes(true) : undefined;
  }
  const isOlder = (process: FluxProcess) => (fluxMinorOf(process) ?? Infinity) < defaultSince;
  const votes = relevant.map(({ process, gates }) => ({
    process,
    value: `${gates.get(name) ?? (isOlder(process) ? !ours : ours)}`,
  }));
  const merged = unanimous(votes);
  if ('conflict' in merged) {
    const fix = `Fairlead is one process: choose with --feature-gates=${name}=true or ${name}=false, or run an instance for each with --controllers`;
    const message = describeConflict(`the gate ${name}`, merged.conflict);
    adoption.notAdopted.push({ setting: name, isGate: true, cause: 'conflict', message, fix });
    return undefined;
  }
  const older = relevant.find(({ process, gates }) => !gates.has(name) && isOlder(process));
  if (older)
    adoption.notes.push(
      `${nameOf(older.process)} is older than Flux 2.${defaultSince}, so it behaves as with ${name}=${!ours}`,
    );
  return merged.values[0] === undefined ? undefined : merged.values[0] === 'true';
}

function describeConflict(setting: string, votes: readonly Vote[]): string {
  const sides = [...groupBy(votes, ({ value }) => value)].map(([value, same]) => {
    const names = same.map(({ process }) => nameOf(process)).join(', ');
    return `${value ? JSON.stringify(value.replaceAll(LIST_SEPARATOR, ',')) : 'the default'} on ${names}`;
  });
  return `Flux's controllers disagree on ${setting}: ${sides.join('; ')}`;
}
