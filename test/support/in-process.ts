import path from 'node:path';
import { Writable } from 'node:stream';
import { vi } from 'vitest';
import { Terminal } from '../../src/cli/terminal.js';
import { Lifetime } from '../../src/shared/system/lifetime.js';
import { UserError } from '../../src/shared/util/errors.js';
import { parseCommandLine } from './command-line.js';

const COMMANDS = {
  test: async () => (await import('../../src/commands/test/command.js')).testCommand,
  history: async () => (await import('../../src/commands/history/command.js')).historyCommand,
  select: async () => (await import('../../src/commands/select.js')).selectCommand,
  plan: async () => (await import('../../src/commands/plan.js')).planCommand,
  merge: async () => (await import('../../src/commands/merge/command.js')).mergeCommand,
};

/**
 * Like `repo.run`, with real Go and git but without starting Node, for a table of many cases. It borrows this process's
 * folder and environment, so it is not for concurrent tests.
 */
export async function runInProcess(repo, args, { cwd = '.', env = {} } = {}) {
  const before = { dir: process.cwd(), env: { ...process.env } };
  const dir = path.resolve(repo.repo, cwd);
  const lifetime = new Lifetime();
  const printed = { stdout: '', stderr: '' };
  enter({ dir, env: { ...repo.env, PWD: dir, ...env } });
  try {
    const terminal = openTerminal(printed, lifetime);
    const exitCode = await runCommand(args, { terminal, lifetime });
    await terminal.close();
    return { exitCode, ...printed, all: printed.stdout + printed.stderr };
  } finally {
    lifetime.cleanUp();
    enter(before);
  }
}

async function runCommand(args, tools) {
  try {
    const invocation = await parseCommandLine(args);
    const command = await COMMANDS[invocation.command]();
    return await command(invocation, tools);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    tools.terminal.error(error.message);
    return 2;
  }
}

function enter({ dir, env }) {
  process.chdir(dir);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

function openTerminal(printed, lifetime) {
  const spies = Object.keys(printed).map((name) => {
    const write = (chunk, _, done) => {
      printed[name] += chunk;
      done();
    };
    return vi.spyOn(process, name, 'get').mockReturnValue(new Writable({ write }));
  });
  const terminal = new Terminal(process.env, lifetime.signal);
  for (const spy of spies) spy.mockRestore();
  return terminal;
}
