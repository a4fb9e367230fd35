import { expect, test } from 'vitest';
import { describeError } from '../../src/base/failure.ts';
import {
  renderTemplate,
  Struct,
  TemplateStringMap,
  validateTemplate,
} from '../../src/dialects/template/index.ts';

function object(Kind: string, Name: string): Struct {
  const NameMeta = new Struct('yaml.NameMeta', { Name, Namespace: 'shop' });
  return new Struct('update.ObjectIdentifier', { Kind, NameMeta }, { embedded: ['NameMeta'] });
}

const bump = new Struct('update.Change', { OldValue: '1.0', NewValue: '1.1' });
const objects = () => new Map([object('Job', 'b'), object('Job', 'a')].map((key) => [key, [bump]]));
const data = new Struct('source.TemplateData', {
  Automation: new Struct('types.NamespacedName', { Namespace: 'ops', Name: 'bump' }, { text: 'ops/bump' }),
  Changed: new Struct('update.Result', {}, { methods: { Objects: objects } }),
  Values: new TemplateStringMap({ cluster: 'prod' }),
  First: object('Job', 'a'),
  Json: { count: 2, ratio: 0.5, none: null },
});

function failureOf(text: string): string {
  try {
    return `rendered ${renderTemplate(text, data).length} characters`;
  } catch (error) {
    return describeError(error);
  }
}

test.each([
  ['{{ .Automation }} {{ .Automation.Name }} {{ .Automation.String }}', 'ops/bump bump ops/bump'],
  [
    '{{ range $o, $c := .Changed.Objects -}}\n {{ $o.Name }}={{ $c }} {{ end }}',
    'a=[{1.0 1.1}] b=[{1.0 1.1}] ',
  ],
  ['{{ .First }} {{ printf "%+v" .First.NameMeta }}', '{Job {a shop}} {Name:a Namespace:shop}'],
  ['{{ index .Changed.Objects .First | len }}', '1'],
  ['{{ .Values.cluster }} {{ .Values.gone }} [{{ index .Values "gone" }}]', 'prod <no value> []'],
  [
    '{{ .Json }} {{ eq .Json.count 2 }} {{ .Json.none }}',
    'map[count:2 none:<nil> ratio:0.5] true <no value>',
  ],
])('Go data prints as in Go: %s', (text, expected) => {
  expect(renderTemplate(text, data)).toBe(expected);
});

test.each([
  [
    '\n{{ .Updated }}',
    "line 2: can't evaluate field Updated in type source.TemplateData. Use one of .Automation",
  ],
  ['{{ now }}', 'function "now" is not allowed'],
  ['{{ genCA }}', 'function "genCA" is not supported'],
  ['{{ prinft }}', 'the nearest is "print'],
  ['{{ constructor }}', 'not defined'],
  ['{{ len 1 2 }}', 'error calling len: expected 1 argument, but got 2'],
  ['a\n{{ if 1 }}\n', 'line 3: an {{end}} is missing'],
  ['{{ if 1 }}{{ $a := 1 }}{{ end }}{{ $a }}', 'undefined variable $a'],
])('%j says what is wrong', (text, message) => {
  expect(failureOf(text)).toContain(message);
});

test('validation needs no data', () => {
  expect(() => validateTemplate('{{ .Anything }}')).not.toThrow();
  expect(() => validateTemplate('{{ if false }}{{ env "HOME" }}{{ end }}')).toThrow('"env" is not allowed');
});

test.each([
  ['{{ range 9000000000 }}{{ end }}', 'steps'],
  ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', 'levels of nesting'],
  [`{{ ${'('.repeat(30_000)} }}`, 'levels of nesting'],
  ['{{ range 200000 }}0123456789{{ end }}', 'MiB of text'],
  ['{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', 'MiB of text'],
  ['{{ printf "%.999999f" 1.0 }}', 'width or precision'],
  ['{{ repeat 9000000000 "a" }}', 'MiB of text'],
  ['{{ repeat 9000 "a" | replace "a" (repeat 9000 "b") }}', 'MiB of text'],
  ['{{ regexReplaceAllLiteral "a" (repeat 99 "a") (repeat 99999 "b") }}', 'MiB of text'],
  ['{{ regexMatch "(a|b){900}c" (repeat 99999 "a") }}', 'steps'],
  ['{{ range $n := 300 }}{{ regexMatch (print "a" $n) "" }}{{ end }}', 'steps'],
  ['{{ until 9000000000 }}', 'steps'],
  ...['contains $part', 'splitList $part', 'replace $part ""'].map((call) => [
    `{{ $half := repeat 20000 "a" }}{{ $part := print $half "b" $half }}{{ repeat 80000 "a" | ${call} }}`,
    'steps',
  ]),
  ['{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ deepEqual $l $l }}', 'steps'],
  ['{{ $d := dict }}{{ set $d "self" $d | toJson }}', 'levels of nesting'],
  ['a'.repeat(70_000), 'longer than 64 KiB'],
])('runaway template %# stops at a limit', (text, limit) => {
  expect(failureOf(text)).toContain(limit);
});
