import type { CommandName } from './config/options.js';

/** What the help and the shells' completion say of a command. */
interface Page {
  usage: string;
  summary: string;
  description: string;
  examples: [command: string, remark: string][];
}

export const PAGES: Record<CommandName, Page> = {
  test: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'test, triage and print the verdict',
    description:
      'Runs go test, re-runs what fails, compares what still fails with the base commit, and ends with GREEN or RED and the reason.',
    examples: [
      ['gotriage ./...', 'in place of go test ./...'],
      ['gotriage --touched -race', 'only what the change reaches'],
      ['gotriage --watch', 'again on each save'],
    ],
  },
  select: {
    usage: '[options] [go build flags] [packages]',
    summary: 'print the packages that the change reaches',
    description: 'Prints the import paths of the packages that the change since the base can affect, one a line.',
    examples: [
      ['gotriage select --why', 'with the file and the import chain'],
      ['gotriage select -tags=e2e ./api/...', 'among some packages'],
    ],
  },
  plan: {
    usage: '[options] [go build flags] [packages]',
    summary: 'split those packages into legs, one for each CI job',
    description:
      'Splits the packages that the change reaches into legs for parallel CI jobs, and prints the plan as JSON.',
    examples: [
      ['gotriage plan --legs=4 > plan.json', 'four even legs'],
      ["gotriage plan --legs=4 --timings='old/*.json'", 'balanced by earlier reports'],
      ['gotriage --plan=plan.json --leg=rest-1', 'run one leg'],
    ],
  },
  merge: {
    usage: '[options] REPORT...',
    summary: "give one verdict from the legs' reports",
    description:
      "Gives one verdict from the legs' JSON reports. A leg that is missing, repeated, interrupted, unreadable or from another commit is red.",
    examples: [
      ['gotriage merge --plan=plan.json legs/*.json', 'the verdict of the plan'],
      ['gotriage merge --labels=linux,windows *.json', 'of a matrix'],
    ],
  },
  show: {
    usage: '[options] [PATTERN]',
    summary: "show the last run's findings again",
    description:
      'Shows the findings of the last run in this checkout, and runs nothing. PATTERN is a regular expression on "package test", and shows the whole text of what it matches.',
    examples: [
      ['gotriage show', 'each cause, and the last line'],
      ['gotriage show TestTotal', "one test's whole text"],
      ['gotriage show --htmlfile=run.html', 'a report that the run did not write'],
    ],
  },
  history: {
    usage: '[options] [PATTERN | add REPORT... | push|pull|purge]',
    summary: 'show which tests fail, what they cost and who owns them',
    description:
      'Shows the tests that failed in the runs of the last 90 days, the costliest first. PATTERN is a regular expression on "package test".',
    examples: [
      ['gotriage history --since=14d store', 'two weeks of one package'],
      ['gotriage history --htmlfile=history.html', 'as a page, with charts'],
      ['gotriage history add reports/*.json', 'record earlier runs'],
      ['gotriage history push', 'share them through git'],
      ['gotriage history pull upstream', "fetch a remote's"],
      ['gotriage history purge origin', 'delete them, there and here'],
    ],
  },
  blame: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'find the commit and the lines that broke each test',
    description:
      'For each failing test, finds the first commit where it fails in that way, and then the hunks of that commit that cause it. Uncommitted changes count as the newest commit. It works in a temporary worktree, and exits with 1 if a failure is left without its commit.',
    examples: [
      ['gotriage blame ./cart', 'no good commit is needed'],
      ['gotriage blame --good=v1.4.0 -run TestTotal ./cart', 'but one helps'],
      ['gotriage blame -count=50 -run TestSave ./store', 'a flaky test'],
    ],
  },
  stress: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'run tests again and again, and give their failure rate',
    description:
      'Builds once, runs the tests again and again on every core, one process each time, and gives the failure rate and each cause. With --base it samples the base too.',
    examples: [
      ['gotriage stress -run TestSave ./store', '100 runs'],
      ['gotriage stress --for=2m -race -shuffle=on ./store', 'races and orders'],
      ['gotriage stress --base=main -run TestSave ./store', 'prove a fix'],
    ],
  },
  init: {
    usage: '[options]',
    summary: 'set up CI from how the repository tests today',
    description:
      'Reads how the repository tests today, in its workflows, .gitlab-ci.yml, Makefile or Taskfile. It writes .gotriage.yml and a GitHub workflow that test the same, adds a test-touched target to a Makefile, and names what it could not carry over. It edits none of your workflows.',
    examples: [
      ['gotriage init --dry-run', 'look first'],
      ['gotriage init', 'write the files'],
      ['gotriage init --legs=4', 'four jobs side by side'],
      ['gotriage init --package=tools/gotriage.tgz', 'from a committed tarball'],
    ],
  },
  completion: {
    usage: 'bash|zsh|fish',
    summary: 'print a script that completes commands and options',
    description: 'Prints a script with which a shell completes the commands, the options and their values.',
    examples: [
      ['gotriage completion fish | source', 'in config.fish'],
      ['source <(gotriage completion bash)', 'in .bashrc'],
      ['source <(gotriage completion zsh)', 'in .zshrc, after compinit'],
    ],
  },
};
