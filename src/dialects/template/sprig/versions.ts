import { truncateMiddle } from '../../../base/text.ts';
import { chargeSteps } from '../../budget.ts';
import { compareVersions, parseRange, parseVersion, type SemVer } from '../../semver.ts';
import { type Functions, fixed, type Parameter, string } from '../signature.ts';
import { Struct, templateError, type Value } from '../values.ts';

const version: Parameter<SemVer> = (argument) => {
  const text = string(argument);
  const parsed = parseVersion(text);
  if (parsed) return parsed;
  throw templateError(`${JSON.stringify(truncateMiddle(text, 60))} is not a semantic version`);
};

const versionStruct: Parameter<SemVer> = (argument) => {
  if (argument instanceof Struct) return version(argument.text);
  throw templateError('expected the result of semver');
};

export const versions: Functions = {
  semverCompare: fixed([string, version], (range, candidate) => {
    chargeSteps(range.length);
    return parseRange(range).matches(candidate);
  }),
  semver: fixed([version], structOf),
};

function textOf({ major, minor, patch, prerelease, metadata }: SemVer): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
}

function structOf(self: SemVer): Struct {
  chargeSteps(20);
  const { major, minor, patch, prerelease, metadata, original } = self;
  const changed = (changes: Partial<SemVer>) => structOf(version(textOf({ ...self, ...changes })));
  const release = { prerelease: '', metadata: '' };
  const comparing = (result: (order: number) => Value) =>
    fixed([versionStruct], (other) => result(compareVersions(self, other)));
  const fields = { Major: major, Minor: minor, Patch: patch, Prerelease: prerelease, Metadata: metadata };
  const methods = {
    IncMajor: () => changed({ ...release, major: major + 1n, minor: 0n, patch: 0n }),
    IncMinor: () => changed({ ...release, minor: minor + 1n, patch: 0n }),
    // What follows a prerelease is its release.
    IncPatch: () => changed({ ...release, patch: prerelease ? patch : patch + 1n }),
  };
  const functions = {
    Compare: comparing(BigInt),
    Equal: comparing((order) => order === 0),
    LessThan: comparing((order) => order < 0),
    LessThanEqual: comparing((order) => order <= 0),
    GreaterThan: comparing((order) => order > 0),
    GreaterThanEqual: comparing((order) => order >= 0),
    SetPrerelease: fixed([string], (text) => changed({ prerelease: text })),
    SetMetadata: fixed([string], (text) => changed({ metadata: text })),
  };
  return new Struct(
    '*semver.Version',
    { ...fields, Original: original },
    { text: textOf(self), methods, functions },
  );
}
