import { shellCommand } from './text.js';

/** `windows` is PowerShell, and also cmd wherever one spelling serves both. */
export type Shell = 'posix' | 'windows';

/** Git Bash, MSYS2 and Cygwin set SHELL. */
export function shellOf(platform: string, env: Record<string, string | undefined>): Shell {
  const hasPosixShell = Boolean(env.MSYSTEM) || /\b(?:ba|da|z)?sh(?:\.exe)?$/i.test(env.SHELL ?? '');
  return platform === 'win32' && !hasPosixShell ? 'windows' : 'posix';
}

/** A command for a person to paste. */
export function commandFor(shell: Shell, words: readonly string[], variables: Record<string, string> = {}): string {
  const settings = Object.entries(variables).map(([name, value]) =>
    shell === 'posix' ? `${name}=${shellCommand([value])}` : `$env:${name}=${literal(value)};`,
  );
  return [...settings, shell === 'posix' ? shellCommand(words) : words.map(windowsWord).join(' ')].join(' ');
}

function windowsWord(word: string): string {
  // PowerShell cuts -coverprofile=c.out at the dot, and -x:y at the colon.
  if (/^(?:--?\w[\w=/-]*|[\w./][\w+=:./-]*)$/.test(word)) return word;
  // Within double quotes both shells leave the rest alone, and a "$" that ends a level of a pattern.
  return /["`%\u201c-\u201e\r\n]|\$(?![/|)]|$)|\\$/.test(word) ? literal(word) : `"${word}"`;
}

/** PowerShell takes typographic quotes for plain ones. */
function literal(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}
