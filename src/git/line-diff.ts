import { capture } from '../shared/system/process.js';

const OPTIONS = ['--no-ext-diff', '--no-textconv', '--no-color', '--text', '--inter-hunk-context=0', '-U0'];

/** `git diff` of any two files, without context and blind to indentation. Null if git cannot make it. */
export async function diffFiles(
  before: string,
  after: string,
  cwd: string,
  signal: AbortSignal,
): Promise<string | null> {
  const args = ['diff', '--no-index', ...OPTIONS, '--patience', '--ignore-all-space', '--', before, after];
  const { exit, stdout, stderr } = await capture({ file: 'git', args, cwd, env: process.env, signal });
  return exit === 0 || (exit === 1 && (stdout !== '' || stderr === '')) ? stdout : null;
}
