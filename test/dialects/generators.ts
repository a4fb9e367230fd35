import fc, { type Arbitrary } from 'fast-check';
import { seeded } from '../support/seeded.ts';

type Text = Arbitrary<string>;

export const oneOf = (choices: string, separator = ' '): Text => fc.constantFrom(...choices.split(separator));
export const several = (part: Text, most: number, separator = '', minLength = 1): Text =>
  fc.array(part, { minLength, maxLength: most }).map((parts) => parts.join(separator));
export const quoted = (text: Text): Text => text.map((value) => JSON.stringify(value));

export function sample(texts: Text, numRuns: number): string[] {
  return fc.sample(texts, { ...seeded(numRuns), unbiased: true });
}

/** Fills each hole of a template literal from its generator. */
export function gen(fixed: TemplateStringsArray, ...holes: Text[]): Text {
  return fc
    .tuple(...holes)
    .map((values) => fixed.map((text, index) => text + (values[index] ?? '')).join(''));
}

/** Mostly well-formed text with a stretch replaced, which reaches deeper than noise does. */
export function damaged(text: Text): Text {
  const noise = fc.oneof(fc.string({ maxLength: 2 }), fc.string({ unit: 'binary', maxLength: 1 }));
  return fc.tuple(text, fc.nat(), fc.nat(3), noise).map(([whole, position, length, inserted]) => {
    const at = position % (whole.length + 1);
    return whole.slice(0, at) + inserted + whole.slice(at + length);
  });
}

const number = oneOf('0 0 0 1 1 1 2 2 3 10 01 9007199254740993');
const suffix = oneOf('|||||||-0|-1|-rc.1|-rc.10|-rc.2|-rc|-alpha.beta|-B|+build|-rc.1+7', '|');
const prefix = oneOf('|||v', '|');
export const version = gen`${prefix}${fc.oneof(several(number, 3, '.'), several(number, 3, '.', 3))}${suffix}`;

const bound = gen`${prefix}${several(fc.oneof(number, number, oneOf('x X * 0 1')), 3, '.')}${suffix}`;
const term = gen`${oneOf(' = != > < >= => <= =< ~ ~> ^')}${oneOf('|| ', '|')}${bound}`;
const alternative = fc.oneof(
  term,
  term,
  gen`${term}${oneOf(' |,|, | , ', '|')}${term}`,
  gen`${bound} - ${bound}`,
);
export const range = fc.oneof(
  alternative,
  alternative,
  gen`${alternative}${oneOf('||, || ', ',')}${alternative}`,
);
export const roughRange = several(
  fc.oneof(term, oneOf('|,|-| - | |>|v|x|.|1|01|+|a|=', '|'), oneOf('| ||')),
  4,
);

export const tag = several(oneOf('main rc v - - . _ 1 20 07 abc F é 😀'), 6, '', 0);
const atom = oneOf('main rc v - \\. . \\d \\w \\D [a-f0-9] [^-] [[:alpha:]] \\pL é');
const repeated = gen`${atom}${oneOf('||+|+|*|?|+?|*?|{2}|{1,3}', '|')}`;
const group = gen`(${oneOf('||?:|?i:', '|')}${several(several(repeated, 2, '', 0), 2, '|')})${oneOf('|?|*', '|')}`;
const stretch = several(fc.oneof(repeated, repeated, group, oneOf('\\b')), 2, '', 0);
export const tagPattern = gen`${oneOf(' ^')}${stretch}${fc.oneof(stretch, gen`(?P<ts>${stretch})`)}${oneOf(' $')}`;
export const extract = several(oneOf('$0 $1 $2 ${1} $ts ${ts} $01 $$ $ ${ x - }'), 3);

const words = quoted(several(oneOf('ab|Cd|HTTP|x1|2|9z| | |-|_|.|/|\n|<|"|\'|é|&', '|'), 7, '', 0));
const ascii = quoted(several(oneOf('ab|Cd|HTTP|x|4| | |-|_|longer', '|'), 9, '', 0));
const path = quoted(several(oneOf('a b.c / / . ..'), 5, '', 0));
const short = quoted(oneOf('|a|b|-| |ab', '|'));
const small = oneOf('0 1 2 3 5 8 12 -1 -3');
const integer = fc.oneof(
  small,
  oneOf("0x1F 0o17 017 0b11 1_000 'a' '\\n' 9007199254740993 -9223372036854775808"),
);
const float = oneOf('0.0 0.5 2.5 -1.25 0.1 1e6 123456.789 1e18 1e-5 .25 99.995');
const scalar = fc.oneof(words, short, integer, float, oneOf('true false'));
const list = gen`(list ${several(fc.oneof(short, small, oneOf('nil (list) (dict)')), 5, ' ', 0)})`;
const flatDict = gen`(dict ${several(gen`${short} ${fc.oneof(short, small, list)}`, 3, ' ', 0)})`;
const dict = fc.oneof(flatDict, gen`(dict "a" ${flatDict} ${short} ${scalar})`);
const value = fc.oneof(scalar, scalar, list, dict, oneOf('$.gone'));
const numeric = fc.oneof(small, float, quoted(oneOf('7 -2 010 0x10 1.0 1.5 x')), oneOf('true nil'));
const flags = gen`${oneOf('|||-|+|0|#| |+0', '|')}${oneOf('||1|7|12', '|')}${oneOf('|||.0|.2|.9', '|')}`;

const call = fc.oneof(
  gen`printf "%${flags}${oneOf('d s q x X o b c t')}" ${fc.oneof(words, integer, list, oneOf('true nil'))}`,
  gen`printf "%${flags.filter((text) => !text.includes('#'))}${oneOf('e E f g G d')}" ${fc.oneof(float, oneOf('1e21 1e23'))}`,
  gen`printf "${several(oneOf('%v %s %d %+v %5v %% %.6U a %[1]v %[2]v'), 3)}" ${several(value, 3, ' ', 0)}`,
  gen`${oneOf('print println html js urlquery cat quote squote list and or coalesce all any')} ${several(value, 3, ' ')}`,
  gen`${oneOf('not len empty toString toStrings toJson toPrettyJson toRawJson kindOf deepCopy sortAlpha')} ${value}`,
  gen`${oneOf('eq ne lt le gt ge')} ${fc.oneof(gen`${short} ${short}`, gen`${small} ${small}`, gen`${scalar} ${value}`)}`,
  gen`${oneOf('default deepEqual')} ${value} ${value}`,
  gen`index ${fc.oneof(gen`${list} ${small}`, gen`${dict} ${short}`, gen`${words} ${small}`)}`,
  gen`${words} | ${oneOf('upper lower title trim b64enc b32enc sha1sum sha256sum sha512sum adler32sum regexQuoteMeta')}`,
  gen`${words} | ${oneOf('b64enc | b64dec,b32enc | b32dec', ',')}`,
  gen`${oneOf('snakecase kebabcase camelcase swapcase untitle initials nospace')} ${ascii.filter((text) => /[a-z\d]/i.test(text))}`,
  gen`${oneOf('trimAll trimPrefix trimSuffix contains hasPrefix hasSuffix split splitList')} ${short} ${words}`,
  gen`${oneOf('trunc abbrev repeat indent nindent wrap')} ${small} ${ascii}`,
  gen`${oneOf('substr abbrevboth')} ${small} ${small} ${ascii}`,
  gen`${fc.oneof(gen`wrapWith ${small} ${short}`, gen`splitn ${short} ${small}`, gen`replace ${short} ${short}`)} ${ascii}`,
  gen`${oneOf('base dir clean ext isAbs')} ${path}`,
  gen`${oneOf('first last rest initial reverse compact uniq mustUniq')} ${list}`,
  gen`${oneOf('append prepend without')} ${list} ${fc.oneof(short, small, list)}`,
  fc.oneof(gen`has ${short} ${list}`, gen`join ${short} ${list}`, gen`chunk ${oneOf('1 2 3')} ${list}`),
  fc.oneof(gen`slice ${list} ${several(oneOf('0 1 2'), 2, ' ', 0)}`, gen`concat ${list} ${list}`),
  gen`${oneOf('get hasKey unset pick omit')} ${dict} ${short}`,
  fc.oneof(
    gen`set ${dict} ${short} ${value}`,
    gen`pluck ${short} ${dict} ${dict}`,
    gen`keys ${dict} | sortAlpha`,
  ),
  fc.oneof(
    gen`dig "a" ${short} "none" ${dict}`,
    gen`${oneOf('merge mergeOverwrite')} ${flatDict} ${flatDict}`,
  ),
  gen`${oneOf('add sub mul div mod max min addf subf mulf divf maxf minf')} ${numeric} ${oneOf('1 2 -3 0.1 "7" 0')}`,
  gen`${oneOf('int int64 float64 add1 add1f floor ceil toDecimal atoi')} ${numeric}`,
  fc.oneof(
    gen`round ${float} ${oneOf('0 1 2')}`,
    gen`${oneOf('seq until untilStep')} ${several(small, 3, ' ')}`,
  ),
  gen`${oneOf('duration durationRound')} ${quoted(oneOf('0 95 3600 2h10m 1h 2400h x'))}`,
);

const open = oneOf('{{ |{{|{{- |{{-\n', '|');
const close = oneOf(' }}|}}| -}}', '|');
const action = (inside: Text | string) =>
  gen`${open}${typeof inside === 'string' ? fc.constant(inside) : inside}${close}`;
const simple = fc.oneof(
  oneOf('a| |\n| b \n|}}|end', '|'),
  action(oneOf('.,$v,$v = .,$v := 5,print . $v,(dict "a" .).a,$v | print "x"', ',')),
  oneOf('{{/* c */}},{{- /* {{c}} */ -}},{{ `a\\n` }},{{ "\\x41\\u00e9\\101" }}', ','),
  action(scalar),
);
const subject = fc.oneof(short, small, list, flatDict, oneOf('. $v true false'));

function block(depth: number, inLoop: boolean): Text {
  const leaf = inLoop ? fc.oneof(simple, simple, simple, action(oneOf('break continue'))) : simple;
  if (depth === 0) return several(leaf, 3);
  const [body, loopBody, end] = [block(depth - 1, inLoop), block(depth - 1, true), action('end')];
  const tail = fc.oneof(end, gen`${action('else')}${body}${end}`);
  const branch = (keyword: Text) =>
    gen`${action(gen`${keyword} ${oneOf('|$v := |$v = ', '|')}${subject}`)}${body}${fc.oneof(tail, gen`${action(gen`else ${keyword} ${subject}`)}${body}${tail}`)}`;
  const loop = gen`${action(gen`range ${oneOf('|$v := |$v = |$v, $w := ', '|')}${fc.oneof(list, flatDict, small)}`)}${loopBody}${tail}`;
  return several(fc.oneof(leaf, branch(oneOf('if')), branch(oneOf('with')), loop), 2);
}

export const functionCall = gen`{{ ${call} }}`;
export const controlFlow = gen`{{ $v := "v" }}${block(2, false)}{{ $v }}`;
export const roughTemplate = gen`{{${several(
  oneOf(
    '}}{{|}}{{end|}}{{else| | | |-|.|.a|$|$a|:=|=|,|(|)|"a"|"|`|\'|1|1.|0x|nil|if |range |with |end|print |not |/*|*/|break|template |define |block ',
    '|',
  ),
  6,
)}${oneOf('}},}},}}{{end}}, | print}}', ',')}`;
