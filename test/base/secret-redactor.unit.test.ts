import { expect, test } from 'vitest';
import { SecretRedactor } from '../../src/base/secret-redactor.ts';

function cleaned(secret: string, message: string): string {
  const secrets = new SecretRedactor();
  secrets.addContent(secret);
  return secrets.clean(message);
}

const VALUES =
  'db:\n  user: shop\n  password: "correct horse"\n  pin: 4711\n  token: |\n    first-line\n    second-line\n';

test.each([
  [
    '{"user":"amy","pw":"x"}',
    '.env[name="LOGIN"].value: expected string, got &value.valueUnstructured{Value:map[string]interface {}{"pw":"x", "user":"amy"}}',
    '.env[name="LOGIN"].value: expected string, got ***',
  ],
  ['[amy, x]', '.data.a: expected string, got &{[amy x]}', '.data.a: expected string, got ***'],
  ['{"pw":"a]} b"}', '.data.a: expected string, got &{map[pw:a]} b]}', '.data.a: expected string, got ***'],
  ['{"pw":"x"}', 'cannot use map[pw:x] here', 'cannot use *** here'],
  ['ab', 'spec.a: Invalid value: []byte{0x61, 0x62}: too short', 'spec.a: Invalid value: ***: too short'],
  [
    'x',
    '[spec.a: Invalid value: "2d71": is odd, spec.b: Unsupported value: 7: is too]',
    '[spec.a: Invalid value: ***: is odd, spec.b: Unsupported value: ***: is too]',
  ],
  [
    'x',
    'spec.a: Invalid value: {"b":["x"]}: field is immutable',
    'spec.a: Invalid value: ***: field is immutable',
  ],
  ['x', "at '/replicas': got string, want integer", "at '/replicas': got string, want integer"],
  ['x', 'expected string; got float64', 'expected string; got float64'],
  ['x', 'expected string; got map[string]interface {}', 'expected string; got map[string]interface {}'],
  ['x', 'cannot use map[string]interface {}{"pw":"x"} here', 'cannot use *** here'],
  ['*hunter', "yaml: unknown anchor 'hunter' referenced", "yaml: unknown anchor '***' referenced"],
  ['*ab', "yaml: unknown anchor 'ab' referenced", "yaml: unknown anchor '***' referenced"],
  [
    'opensesame please',
    'cannot unmarshal !!str `openses...` into int',
    'cannot unmarshal !!str `***` into int',
  ],
  ['tab\there\x01"', String.raw`parsing "tab\there\x01\"": invalid syntax`, 'parsing "***": invalid syntax'],
  ['abc', String.raw`denied: "the value \"abc\" is weak"`, String.raw`denied: "the value \"***\" is weak"`],
  ['opensesame please', 'denied: "OPENSESAME PL', 'denied: "***'],
  ['postgres://app:s3cr3tpw@db', 'no login with s3cr3tpw on postgres', 'no login with *** on postgres'],
  ['hunter', `header ${btoa('admin:hunter')} is refused`, 'header *** is refused'],
  ['12345678', 'pin 1.2345678e+07 is weak', 'pin *** is weak'],
  ['p@ss word', 'GET /?key=p%40ss%20word', 'GET /?key=***'],
  [VALUES, "at '/db/password': correct horse, '4711', second-line", "at '/db/password': ***, '***', ***"],
  ['postgres', 'Deployment/shop/postgres: postgres is weak', 'Deployment/shop/postgres: *** is weak'],
  [
    'db.prod.svc',
    'cannot get resource "secrets" in the namespace "prod"',
    'cannot get resource "secrets" in the namespace "prod"',
  ],
])('with the secret %j, %s', (secret, message, expected) => {
  expect(cleaned(secret, message)).toBe(expected);
});

test('the parts of a credential, such as the server in a kubeconfig, stay in messages', () => {
  const secrets = new SecretRedactor();
  secrets.addCredential('server: https://prod.test\nnamespace: default\n');
  const message = 'https://prod.test: Invalid value: "default"';
  expect(secrets.clean(message)).toBe(message);
});
