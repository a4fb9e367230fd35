import { Failure } from '../../base/failure.ts';
import { closestMatch, truncateMiddle } from '../../base/text.ts';
import { builtins } from './builtins.ts';
import type { TemplateFunction } from './signature.ts';
import { casing } from './sprig/casing.ts';
import { dicts, lists, logic } from './sprig/collections.ts';
import { encodings } from './sprig/encodings.ts';
import { durations, paths, regexes } from './sprig/formats.ts';
import { numbers } from './sprig/numbers.ts';
import { strings } from './sprig/strings.ts';
import { urls } from './sprig/urls.ts';
import { versions } from './sprig/versions.ts';
import { templateError } from './values.ts';

const GROUPS = [
  builtins,
  strings,
  casing,
  lists,
  dicts,
  logic,
  numbers,
  encodings,
  regexes,
  versions,
  paths,
  urls,
  durations,
];

/** These also have a `must…` alias, which in Go differs only in returning an error instead of panicking. */
const HAS_MUST_ALIAS = new Set(
  `append push prepend first last rest initial reverse compact uniq without has slice chunk merge mergeOverwrite
  deepCopy toRawJson regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit`.split(/\s+/),
);

const FUNCTIONS = new Map(GROUPS.flatMap((group) => Object.entries(group)));
for (const [name, definition] of FUNCTIONS)
  if (HAS_MUST_ALIAS.has(name))
    FUNCTIONS.set(`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, definition);

/** Sprig functions that Flux leaves out, because they depend on the clock, randomness or the host. */
const FORBIDDEN = new Set(
  `date dateInZone date_in_zone dateModify date_modify htmlDate htmlDateInZone now randAlpha randAlphaNum
  randAscii randBytes randNumeric uuidv4 env expandenv getHostByName`.split(/\s+/),
);

/** The functions that Flux allows and Fairlead doesn't have. */
const MISSING = new Set(
  `call ago toDate mustToDate mustDateModify must_date_modify unixEpoch randInt shuffle bcrypt htpasswd
  derivePassword encryptAES decryptAES buildCustomCert genCA genCAWithKey genPrivateKey genSelfSignedCert
  genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`.split(/\s+/),
);

export function lookUpTemplateFunction(name: string): TemplateFunction {
  const definition = FUNCTIONS.get(name);
  if (definition) return definition;
  if (FORBIDDEN.has(name))
    throw templateError(
      `function "${name}" is not allowed, as in Flux: its result is not repeatable`,
      'Remove it',
    );
  if (MISSING.has(name))
    throw new Failure('Unsupported', `function "${name}" is not supported`, {
      fix: 'Use one of the functions in docs/templates.md',
      terminal: true,
    });
  const shown = truncateMiddle(name, 40);
  throw templateError(
    `function "${shown}" not defined`,
    `Check its name; the nearest is "${closestMatch(shown, FUNCTIONS.keys())}"`,
  );
}
