/** A job that some options serve. */
export interface OptionGroup {
  title: string;
  /** What a newcomer needs to know before the options make sense. */
  introduction?: string;
  /** Commands, each with what it does. Several are the steps of one example. */
  example: [command: string, remark: string][];
}

const groups = {
  Triage: {
    title: 'Find out whose fault a failure is',
    introduction:
      'A test that fails is run again. If it keeps failing, it also runs at the base, which is the commit that your change started from.',
    example: [['gotriage --base=origin/main --fail-on=flaky ./...', 'compare with main, and let no flaky test pass']],
  },
  Limits: {
    title: 'Limit failures and time',
    introduction:
      'Two options count failing tests: one stops the run, and the other only its re-runs. Each budget limits one kind of extra work, and none limits go test itself.',
    example: [
      ['gotriage --max-fails=1 --test-timeout=30s ./...', 'stop at the first failure, and give each test 30 seconds'],
    ],
  },
  Fixing: {
    title: 'Fix a test',
    example: [['gotriage --last-failed', 'after an edit, try the failing tests again']],
  },
  Blame: {
    title: 'Find the commit and the lines at fault',
    introduction: 'A hunk is a block of changed lines, as git diff shows it.',
    example: [['gotriage --blame ./...', 'name the hunks that make each test fail']],
  },
  Stress: {
    title: 'Run tests again and again',
    example: [['gotriage stress --runs=500 -run TestSave ./store', 'measure how often TestSave fails']],
  },
  Selection: {
    title: 'Choose packages',
    example: [['gotriage --touched', 'test the changed packages and those that import them']],
  },
  SinceGreen: {
    title: 'Test less after merging the base branch',
    introduction:
      'A pull request that has passed and then merges main would test its whole diff again. On GitHub Actions it can test only what has changed since it passed.',
    example: [
      ['gotriage --touched --since-green --gate-job=test', 'start from the last commit at which the job "test" passed'],
    ],
  },
  Output: {
    title: 'Show and save results',
    example: [['gotriage --format=brief --junitfile=junit.xml ./...', 'print only the failures, and write JUnit XML']],
  },
  Publishing: {
    title: 'Publish from CI',
    example: [['gotriage --comment ./...', 'put the verdict on the pull request']],
  },
  History: {
    title: 'Remember flaky tests',
    example: [['gotriage history --since=14d', 'show the tests that failed in the last two weeks']],
  },
  Legs: {
    title: 'Split the tests over CI jobs',
    introduction:
      "A leg is one job's share of the tests. One job writes a plan of the legs, each other job runs one, and merge gives the verdict. A shard is a leg that needs no plan file, since each job works out the same split.",
    example: [
      ['gotriage plan --legs=2 > plan.json', 'first, make the legs rest-1 and rest-2'],
      ['gotriage --plan=plan.json --leg=rest-1 --report=legs/1.json', 'then run each leg in a job of its own'],
      ["gotriage merge --plan=plan.json 'legs/*.json'", 'last, give one verdict'],
    ],
  },
  Matrix: {
    title: 'Run the same tests on several systems',
    example: [
      ['gotriage --label=linux --report=linux.json ./...', 'in each job of the matrix'],
      ['gotriage merge --labels=linux,windows linux.json windows.json', 'then give one verdict'],
    ],
  },
  Init: {
    title: 'Set up a repository',
    example: [['gotriage init --dry-run', 'see the workflow that init would write']],
  },
  Other: {
    title: 'Other',
    example: [['go test -json ./... | gotriage --stdin', 'report on tests that something else ran']],
  },
} satisfies Record<string, OptionGroup>;

export type GroupName = keyof typeof groups;

/** In the order of the help and the manual. */
export const GROUPS: Record<GroupName, OptionGroup> = groups;
