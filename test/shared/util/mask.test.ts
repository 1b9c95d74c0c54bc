import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maskReport } from '../../../src/report/formats/mask-report.js';
import { clip } from '../../../src/shared/util/bounded-log.js';
import { findSecrets } from '../../../src/shared/util/find-secrets.js';
import { Masker } from '../../../src/shared/util/mask.js';
import { escapeRegex, shellCommand, shorten } from '../../../src/shared/util/text.js';
import { makeFinding, makeReport } from '../../support/reports.js';

const KEY = 'q7Lx2Rb9Zt4mW1cV8nK3yH6d';
const maskerFor = (env, named = [], words = []) => new Masker(findSecrets(env, named, words));

describe('which values are secrets', () => {
  test.for(
    `GITHUB_TOKEN PGPASSWORD STRIPE_SECRET_KEY AWS_SECRET_ACCESS_KEY OPENAI_API_KEY APIKEY apiKey DB_PASS MYSQL_PWD GH_PAT
    INPUT_GITHUB-TOKEN SLACK_WEBHOOK_URL npm_config__authToken GPG_PASSPHRASE GOOGLE_CREDENTIALS TOKEN2
    AUTH_HEADER COSMOS_PRIMARY_KEY REDIS_CACHE_KEY MINIO_SECRETKEY SIGNINGKEY DBPASS`.split(/\s+/),
  )('%s marks one', (name) => expect(findSecrets({ [name]: KEY }, [], [])).toEqual([KEY]));

  test.for(
    `PWD OLDPWD PATH GOPATH SSH_AUTH_SOCK GIT_AUTHOR_NAME GIT_ASKPASS GIT_CONFIG_KEY_0 SSH_PUBLIC_KEY TOKEN_FILE
    KEYBOARD MONKEY TOKENIZERS_PARALLELISM`.split(/\s+/),
  )('%s does not, unless it is named', (name) => {
    expect(findSecrets({ [name]: KEY }, [], [])).toEqual([]);
    expect(findSecrets({ [name]: KEY }, [name.toLowerCase()], [])).toEqual([KEY]);
  });

  test('a header or a key that only names something is none, and a token in a URL is one', () => {
    const env = { AUTH_HEADER: 'Authorization', PRIMARY_KEY: 'customer_id', CACHE_KEY: 'go-build-linux' };
    const urls = { REMOTE: 'ssh://administrator@host/x', SENTRY_DSN: `https://${KEY}@sentry.example/1` };
    expect(findSecrets({ ...env, ...urls }, [], [])).toEqual([KEY]);
  });

  test.for(['', '1', 'true', 'False', 'postgres', 'Password'])('"%s" is too short or too common', (value) => {
    expect(findSecrets({ DB_PASSWORD: value }, ['DB_PASSWORD'], [])).toEqual([]);
  });

  test.for([
    'postgres://ci:s3cr%40t-pw@db/shop',
    'ci:s3cr@t-pw@tcp(db:3306)/shop',
    'host=db password=s3cr@t-pw dbname=shop',
    'Server=db;Pwd=s3cr@t-pw;',
  ])('the password inside %s is one, in a variable or a flag', (address) => {
    expect(maskerFor({ DATABASE: address }).mask('s3cr@t-pw refused')).toBe('*** refused');
    expect(maskerFor({}, [], [`-db=${address}`]).mask('s3cr@t-pw refused')).toBe('*** refused');
  });
});

describe('masking text', () => {
  test.for([
    ['redis://:pw@cache:6379', 'redis://:***@cache:6379'],
    ['dial https://bob:p@ss/word', 'dial https://bob:***@ss/word'],
    ['amqp://bob:a/b@c@host/x?to=a@b', 'amqp://bob:***@host/x?to=a@b'],
    ['{"u":"https:\\/\\/bob:pw@host"}', '{"u":"https:\\/\\/bob:***@host"}'],
    ['?next=https%3A%2F%2Fbob%3Apw%40host', '?next=https%3A%2F%2Fbob%3A***%40host'],
    ['smtp://bob@shop.example:pw@mail', 'smtp://bob@shop.example:***@mail'],
    ['postgres://ci:hunt…', 'postgres://ci:***…'],
  ])("a URL's password needs no variable: %s", ([text, masked]) => expect(maskerFor({}).mask(text)).toBe(masked));

  test.for([
    'http://localhost:8080/users/@me',
    '{"url":"http://localhost:8080","mail":"a@b.c"}',
    'ssh://git@host:22/x',
    '/home/runner/work/shop/go/pkg/mod/example.com/x@v1.2.3/x.go:12',
    'https://hooks.example.com/services/ is down',
    'TestUploadLargeFile2/postgres',
  ])('%s stays', (text) => {
    const env = {
      WEBHOOK: `https://hooks.example.com/services/${KEY}`,
      CLOUD_CREDENTIALS: '/home/runner/work/shop/creds-1.json',
    };
    expect(maskerFor(env).mask(text)).toBe(text);
  });

  const SPELLINGS = {
    plain: (text) => text,
    url: encodeURIComponent,
    query: (text) => new URLSearchParams({ a: text }).toString().slice(2),
    json: (text) => JSON.stringify(text).slice(1, -1),
    goJson: (text) => SPELLINGS.json(text).replace(/[<>&]/g, (one) => `\\u00${one.charCodeAt(0).toString(16)}`),
    jsonInJson: (text) => SPELLINGS.json(SPELLINGS.json(text)),
    html: (text) => text.replace(/[<>&'"]/g, (one) => `&#${one.charCodeAt(0)};`),
    subtest: (text) => text.replaceAll(' ', '_'),
    shell: (text) => shellCommand([`${text} `]).slice(1, -2),
    regex: escapeRegex,
    hex: (text) => Buffer.from(text).toString('hex'),
    upperHex: (text) => SPELLINGS.hex(text).toUpperCase(),
    upper: (text) => text.replace(/[a-z]/g, (one) => one.toUpperCase()),
    bytes: (text) => Buffer.from(text).join(' '),
    goBytes: (text) => SPELLINGS.hex(text).replace(/../g, ', 0x$&').slice(2),
  };
  const secrets = fc
    .array(fc.constantFrom(...'abXY0189 +/=&<"\'\\%$.é'), { minLength: 2, maxLength: 30 })
    .map((characters) => `Zq${characters.join('')}7k`);

  test('no spelling of a secret is left', () => {
    fc.assert(
      fc.property(secrets, fc.constantFrom(...Object.values(SPELLINGS)), (secret, spell) => {
        expect(maskerFor({ TOKEN: secret }).mask(`got (${spell(secret)}), want`)).toBe('got (***), want');
      }),
      { numRuns: 200 },
    );
  });

  test('base64 holds none, whatever comes before it', () => {
    fc.assert(
      fc.property(
        secrets,
        fc.string({ maxLength: 5 }),
        fc.constantFrom('base64', 'base64url'),
        (secret, user, kind) => {
          const masked = maskerFor({ TOKEN: secret }).mask(Buffer.from(`${user}:${secret}`).toString(kind));
          expect(masked).toMatch(/^[\w+/-]{1,10}\*\*\*[\w+/-]?=*$/);
        },
      ),
    );
  });

  test('a text that was cut inside a secret keeps no more than two of its characters', () => {
    const secret = 'correct horse battery staple';
    const masker = maskerFor({ PASSPHRASE: secret });
    for (let kept = 3; kept < secret.length; kept++) {
      expect(masker.mask(shorten(`got ${secret}!`, kept + 5))).toBe('got ***…');
      expect(masker.mask(clip(`${secret} and ${secret}`, 2 * kept))).toMatch(/^\*\*\*\n\[gotriage .*\]\n\*\*\*$/);
    }
  });

  test('a key is masked where a diff prints it in pieces, or indents its lines', () => {
    const lines = [KEY, [...KEY].reverse().join('')];
    const masker = maskerFor({ PRIVATE_KEY: `-----BEGIN KEY-----\n${lines.join('\n')}\n-----END KEY-----\n` });
    expect(masker.mask(`  "${KEY.slice(0, 15)}",\n- ${lines[1]}`)).toBe('  "***",\n- ***');
  });
});

test('tests whose names differ only in a secret stay apart, with their subtests and findings', () => {
  const names = ['TestA', ...['one', 'two'].flatMap((pw) => [`TestA/db://u:${pw}@h`, `TestA/db://u:${pw}@h/ping`])];
  const report = makeReport([makeFinding('regression', { test: names[4] })]);
  const tests = names.map((name) => ({ name, outcome: 'fail', elapsed: 0 }));
  report.packages = [{ ...report.packages[0], package: report.findings[0].package, tests }];
  const masked = maskReport(report, maskerFor({}));
  expect(masked.packages[0].tests.map(({ name }) => name.slice(6))).toEqual([
    '',
    'db://u:***@h',
    'db://u:***@h/ping',
    'db://u:***@h#01',
    'db://u:***@h#01/ping',
  ]);
  expect(masked.findings[0].test).toBe('TestA/db://u:***@h#01/ping');
  expect(maskReport(masked, maskerFor({}))).toEqual(masked);
});

test('a secret that is also a verdict or a package leaves those fields as they are', () => {
  const report = makeReport([makeFinding('regression', { package: 'example.com/regression', output: 'regression' })]);
  expect(maskReport(report, maskerFor({ TOKEN: 'regression' })).findings[0]).toMatchObject({
    verdict: 'regression',
    package: 'example.com/regression',
    output: '***',
  });
});
