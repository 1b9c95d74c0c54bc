import type { Environment } from '../model/settings.js';
import { unique } from './collections.js';

/** A word of a variable's name, or its end, as in PGPASSWORD. */
const SECRET_WORD =
  /(?:secrets?|tokens?|passw(?:or)?ds?|passphrase|credentials?|(?:api|app|access|private|license|secret|signing|master|encryption)keys?)$|^(?:keys?|(?:db)?pass|pw|pwd|pat|creds|auth|authorization|bearer|jwt|cookie|webhook)$/i;
/** These hold where a secret is, or a key that is none. */
const NOT_SECRET =
  /^(?:old)?pwd$|^git_config_key_|[_.-](?:file|path|dir|sock|name|type|mode)$|(?:public|pub)[_.-]?keys?$/i;
/** PRIMARY_KEY may name a column or open a database, so for these the value decides. */
const MAYBE_SECRET = /[_.-]header$|(?:cache|project|sort|partition|primary)[_.-]?keys?$/i;
const LOOKS_SECRET = /\b(?:bearer|basic|token) |[a-z\d+/]{16}/i;

/** Masking these would hide ordinary words, as where a test database has the password "postgres". */
const COMMON = new Set(
  `password passwd secret changeme default disabled enabled example testing localhost development production staging
  postgres postgresql mariadb mongodb rabbitmq minioadmin elastic undefined required optional unknown 123456 12345678`.split(
    /\s+/,
  ),
);
const SHORTEST_SECRET = 6;

// A port is no password, as in http://localhost:8080/users/@me. A user or a password may hold an @ that nobody escaped.
export const URL_PASSWORD =
  /(:\\?\/\\?\/[^\s:/"]{0,256}:)(?!\d*(?:[/?#,]|\\\/))([^\s@"]{1,512}(?:@[^\s@"/,]{0,64}){0,4})(?=@)/g;
/** A token in the user's place, as in a Sentry DSN. A person's name has no digit, or is shorter. */
const URL_TOKEN = /:\/\/(?=[A-Za-z_-]{0,64}\d)([\w-]{12,512})(?::x-oauth-basic|:)?@/g;
/** MySQL's user:password@tcp(host), and password=... in the strings that other drivers take. */
const DRIVER_PASSWORD = /(?:^|=)[^\s:=]*:(\S+)@(?:tcp|unix)\(|\b(?:password|pwd)=(?:'([^']*)'|([^\s;&]+))/gi;

/** The values to mask: those of the variables whose names mark them or are `named`, and passwords inside any variable or argument. */
export function findSecrets(env: Environment, named: readonly string[], words: readonly string[]): string[] {
  const variables = Object.entries(env).map(([name, value = '']) => ({ name, value }));
  const isNamed = (name: string): boolean => named.some((one) => one.toUpperCase() === name.toUpperCase());
  const values = variables
    .filter(({ name, value }) => isNamed(name) || isSecret(name, value))
    .map(({ value }) => value.trim());
  const passwords = [...variables.map(({ value }) => value), ...words].flatMap(findPasswords);
  return unique([...values, ...values.flatMap(splitIntoParts), ...passwords]).filter(isWorthMasking);
}

export function isWorthMasking(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !COMMON.has(value.toLowerCase());
}

function isSecret(name: string, value: string): boolean {
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/);
  const isMarked = words.some((word) => SECRET_WORD.test(word)) && !NOT_SECRET.test(name);
  return isMarked && (!MAYBE_SECRET.test(name) || LOOKS_SECRET.test(value));
}

function findPasswords(text: string): string[] {
  const inUrls = Array.from(text.matchAll(URL_PASSWORD), ([, , password = '']) => password);
  const forDrivers = Array.from(text.matchAll(DRIVER_PASSWORD), ([, mysql, quoted, plain]) => mysql ?? quoted ?? plain);
  const tokens = Array.from(text.matchAll(URL_TOKEN), ([, token = '']) => token);
  // A driver prints the password as it uses it: p@ss for p%40ss.
  return [
    ...inUrls,
    ...inUrls.map(decodePercents),
    ...tokens,
    ...forDrivers.filter((password) => password !== undefined),
  ];
}

function decodePercents(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}

/** A test may print one line of a key, or the token of "Bearer TOKEN". Lines that any key or JSON has are left. */
function splitIntoParts(value: string): string[] {
  const lines = value.split(/\s*\n\s*/).filter((line) => !/^-----|^"/.test(line));
  return [...lines, value.replace(/^(?:bearer|basic|token) +/i, '')];
}
