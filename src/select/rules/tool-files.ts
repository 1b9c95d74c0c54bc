import { dirOf, enclosingDirs, isWithin, nameOf } from '../../shared/util/posix-path.js';
import { fileMatcher, type FileMatcher } from './globs.js';

// Files of tools that no test runs. The globs read as those of `ignore` do.

const SETTINGS = {
  forges: [
    '/.github/{dependabot,labeler,labels,release,release-drafter,stale,settings,config,auto_assign,mergify}.{yml,yaml}',
    '/.github/{FUNDING.yml,codeql,linters,ISSUE_TEMPLATE*,PULL_REQUEST_TEMPLATE*,DISCUSSION_TEMPLATE}',
    '/.github/**/*.{png,svg,jpg,gif}',
    '/.gitlab/{issue_templates,merge_request_templates}',
    '{CODEOWNERS,OWNERS,OWNERS_ALIASES,AUTHORS,CONTRIBUTORS,MAINTAINERS,CITATION.cff,.mailmap}',
    '{.git-blame-ignore-revs,.all-contributorsrc,.mergify.yml,.coderabbit.yaml}',
    '{renovate.json,renovate.json5,.renovaterc,.renovaterc.*}',
    '{codecov,.codecov,.codeclimate,.coveralls}.{yml,yaml}',
  ],
  linters: [
    '.golangci*.{yml,yaml,toml,json}',
    '{.custom-gcl.yml,staticcheck.conf,revive.toml,.revive.toml,.deepsource.toml,sonar-project.properties}',
    '{.markdownlint*,.yamllint*,.yamlfmt*,.prettierrc*,.prettierignore,.eslintrc*,.hadolint.y*ml,.shellcheckrc}',
    '{.codespellrc,.typos.toml,_typos.toml,typos.toml,cspell.json,.cspell.*,.vale.ini,.lycheeignore,lychee.toml}',
    '{.gitleaks.toml,.gitleaksignore,.trivyignore,.snyk,.semgrepignore,.licenserc.y*ml,actionlint.y*ml,zizmor.yml}',
    '{.pre-commit-config.yaml,lefthook.yml,.lefthook.yml,.husky,.commitlintrc*,commitlint.config.*}',
  ],
  releases: [
    '{.goreleaser,goreleaser}*.{yml,yaml}',
    '{.releaserc*,release-please-config.json,.release-please-manifest.json,cliff.toml,.changie.yaml}',
    '{.changeset,.changes,.chglog,.slsa-goreleaser*,.ko.yaml,snapcraft.yaml,nfpm.yaml}',
  ],
  editors: [
    '{.editorconfig,.vscode,.idea,.zed,.fleet,.helix,.devcontainer,.devcontainer.json,.gitpod.yml,.dir-locals.el}',
    '{*.code-workspace,*.iml,*.sublime-project,.cursor,.cursorrules,.claude,.air.toml}',
  ],
  sites: [
    '{mkdocs.yml,mkdocs.yaml,.readthedocs.yml,.readthedocs.yaml,netlify.toml,book.toml,.gitbook.yaml,CNAME}',
    '/{doc,docs,website}/**/*.{html,css,scss,js,jsx,mjs,ts,tsx,vue,mdx,rst,adoc,png,svg,jpg,jpeg,gif,webp,ico}',
  ],
};

/** The folder that holds one of these is a documentation site. */
const SITE_MARK =
  /(^|\/)(\.vitepress\/|\.vuepress\/|(docusaurus\.config\.\w+|hugo\.(toml|ya?ml)|mkdocs\.ya?ml|book\.toml|_config\.yml)$)/;

const CI_FILES = [
  '/{.github,.gitea,.forgejo}/workflows/*.{yml,yaml}',
  '/{.gitlab-ci,.travis,.drone,.cirrus,.woodpecker,.appveyor,appveyor,azure-pipelines,bitbucket-pipelines}.{yml,yaml}',
  '/{.circleci/config.yml,.buildkite/pipeline.yml,Jenkinsfile}',
];

const RUNS_TESTS = [
  /(?<![a-z])(tests?|testing|gotriage|gotestsum|ginkgo|e2e|coverage)(?![a-z_])/i,
  // What another file does is not known: a script, a target of make, or a workflow or an action that this one calls.
  /\.(sh|bash|ps1|py)\b|\b(run|script):\s*["']?\.\/|^[ \t]*(- )?\.\//m,
  /(?:^|[:|&;]|- )[ \t]*["']?(?:\w+=\S*[ \t]+|sudo )*(make|task|just|mage|bazel|nix|earthly|dagger)(?![^\s"'])(?![ \t]+[\w:-]*(lint|fmt|release|publish|deploy|docs))/m,
  /\buses:\s*["']?(\.\/|\S*\/workflows\/)|^[ \t]*(include|extends|template|orbs|language|workflow_call):/m,
];

const isSetting = fileMatcher(Object.values(SETTINGS).flat());

const matchesCi = fileMatcher(CI_FILES);

export function isCiFile(file: string): boolean {
  return /(\.ya?ml|Jenkinsfile)$/.test(file) && matchesCi(file);
}

/** Whether a CI file may run the tests. */
export function mayRunTests(text: string): boolean {
  const code = text.replace(/(^|\s)#.*/g, '');
  return RUNS_TESTS.some((pattern) => pattern.test(code));
}

/** Matches the settings of tools, and the files of the documentation sites among `files`. */
export function toolFileMatcher(files: readonly string[], holdsPackages: (dir: string) => boolean): FileMatcher {
  const sites = files
    .flatMap((file) => {
      const mark = SITE_MARK.exec(file);
      if (!mark) return [];
      const dir = file.slice(0, mark.index) || '.';
      return dir === '.' ? ['docs', '.vitepress', '.vuepress'] : dir;
    })
    .filter((dir) => !holdsPackages(dir));
  const isInSite = (file: string): boolean => sites.some((dir) => isWithin(file, dir));
  // A Go package in docs/ may well read the pages beside it.
  const isBesidePackage = (file: string): boolean =>
    /^(docs?|website)\//.test(file) &&
    !nameOf(file).startsWith('.') &&
    holdsPackages(enclosingDirs(file).at(-2) ?? dirOf(file));
  return (file) => isInSite(file) || (isSetting(file) && !isBesidePackage(file));
}
