import { serve } from './loopback.js';

export const REPOSITORY = 'acme/shop';
export const TOKEN = 'token-for-tests';
const PREFIX = '/api/v3';
export const BOT = { user: { login: 'github-actions[bot]', type: 'Bot' }, author_association: 'NONE' };

/** The few routes of GitHub's REST API that gotriage calls. Like GitHub it pages, and lists pull requests as issues. */
export class FakeGitHub {
  issues = [];
  comments = [];
  events = [];
  runs = [];
  pulls = [{ id: 7, number: 7, head: 'acme:change', base: { ref: 'main' }, closed_at: null }];
  requests = [];
  /** Gets "METHOD /path" and the usual handler. It returns a reply, or null to hang. */
  intercept = (route, handle) => handle();

  async start() {
    const { address, stop } = await serve((request) => {
      const route = `${request.method} ${request.url.pathname.replace(PREFIX, '').replace(`/repos/${REPOSITORY}`, '')}`;
      this.requests.push(route);
      if (request.headers.authorization !== `token ${TOKEN}`) {
        return { status: 401, body: { message: 'Bad credentials' } };
      }
      return this.intercept(route, () => this.handle(route, request), request.url);
    });
    return Object.assign(this, { url: address + PREFIX, stop });
  }

  addIssue(fields) {
    const issue = {
      id: this.issues.length + 1,
      number: this.issues.length + 1,
      state: 'open',
      body: '',
      ...BOT,
      ...fields,
    };
    this.issues.push(issue);
    return issue;
  }

  /** A finished run of pull request 7 whose gate job has this conclusion. */
  addRun(sha, conclusion, fields = {}) {
    const jobs = [
      { name: 'test (rest)', conclusion: 'success' },
      { name: 'gotriage', conclusion },
    ];
    const own = {
      path: '.github/workflows/gotriage.yml',
      event: 'pull_request',
      head_branch: 'change',
      head_repository: { full_name: REPOSITORY },
      created_at: '2026-03-02T12:00:00Z',
      pull_requests: [{ number: 7, base: { ref: 'main' } }],
    };
    this.runs.push({
      id: this.runs.length + 1,
      head_sha: sha,
      status: 'completed',
      conclusion,
      jobs,
      ...own,
      ...fields,
    });
  }

  handle(route, { url, body }) {
    const number = Number(/\d+/.exec(route)?.[0]);
    switch (route.replace(/\d+/, 'N')) {
      case 'GET /issues':
        return page(
          url,
          this.issues.filter(
            ({ state, user }) =>
              state === url.searchParams.get('state') && [null, user?.login].includes(url.searchParams.get('creator')),
          ),
        );
      case 'POST /issues':
        return { status: 201, body: this.addIssue(JSON.parse(body)) };
      case 'GET /issues/N':
        return { body: this.issues[number - 1] };
      case 'PATCH /issues/N':
        return { body: Object.assign(this.issues[number - 1], JSON.parse(body)) };
      case 'GET /issues/N/comments':
        return page(
          url,
          this.comments.filter(({ issue }) => issue === number),
        );
      case 'POST /issues/N/comments':
        this.comments.push({ id: this.comments.length + 1, issue: number, ...BOT, ...JSON.parse(body) });
        return { status: 201 };
      case 'GET /pulls':
        return page(
          url,
          this.pulls.filter(
            ({ head, closed_at }) =>
              head === url.searchParams.get('head') && (!closed_at || url.searchParams.get('state') === 'all'),
          ),
        );
      case 'PATCH /issues/comments/N':
        return { body: Object.assign(this.comments[number - 1], JSON.parse(body)) };
      case 'GET /issues/N/events':
        return page(url, this.events);
      case 'GET /actions/workflows/gotriage.yml/runs':
        return page(
          url,
          this.runs.filter((run) => run.head_sha === url.searchParams.get('head_sha')),
          'workflow_runs',
        );
      case 'GET /actions/runs/N/jobs': {
        const jobs = this.runs[number - 1].jobs.map((job, id) => ({ id, run_attempt: 1, ...job }));
        const latest = Math.max(...jobs.map((job) => job.run_attempt));
        return page(
          url,
          jobs.filter((job) => url.searchParams.get('filter') === 'all' || job.run_attempt === latest),
          'jobs',
        );
      }
      default:
        return { status: 404, body: { message: 'Not Found' } };
    }
  }
}

function page(url, rows, key) {
  const [size, number] = [
    Math.min(Number(url.searchParams.get('per_page') ?? 30), 100),
    Number(url.searchParams.get('page') ?? 1),
  ];
  const shown = rows.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set('page', number + 1);
  const headers = number * size < rows.length ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: key ? { total_count: rows.length, [key]: shown } : shown };
}
