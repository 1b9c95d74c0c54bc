// Runs in the browser: draws the rows of the tests that the filter lets through.

const ROWS_AT_ONCE = 100;
const TONES = ['red', 'fail', 'unfinished', 'excused', 'skip', 'pass'];

export function testsView(section, suites, findingsById) {
  if (!section) return { show() {} };
  const [output, body, more] = ['output', 'tbody', 'button'].map((tag) => section.querySelector(tag));
  const tests = readTests(suites, findingsById);
  let matches = tests;
  const showMore = () => {
    body.append(...matches.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(rowOf));
    more.hidden = body.rows.length === matches.length;
  };
  more.addEventListener('click', showMore);
  return {
    show(accepts) {
      matches = tests.filter(accepts);
      output.textContent = `${matches.length.toLocaleString('en')} of ${tests.length.toLocaleString('en')}`;
      body.replaceChildren();
      showMore();
    },
  };
}

/** Red first. */
function readTests(suites, findingsById) {
  const byTone = new Map(TONES.map((tone) => [tone, []]));
  for (const [suite, cached, rows] of suites) {
    for (const [name, outcome, seconds, { note = '', verdict, id } = {}] of rows) {
      const finding = findingsById.get(id);
      const tone = finding ? (finding.red ? 'red' : 'excused') : outcome;
      const result = verdict ?? outcome;
      const text = `${result} ${suite} ${name} ${note}`.toLowerCase() + (finding?.text ?? '');
      const status = { outcome: finding ? 'fail' : outcome, red: tone === 'red', tone, result };
      byTone.get(tone).push({ suite, cached, name, seconds, note, id, text, ...status });
    }
  }
  return [...byTone.values()].flat();
}

function rowOf({ suite, cached, name, seconds, note, id, tone, result }) {
  const row = document.createElement('tr');
  const cell = (className, textContent) => Object.assign(row.insertCell(), { className, textContent });
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  cell(`verdict ${tone}`, result);
  cell('package', suite);
  cell('test', '').append(
    id ? element('a', { href: `#${id}`, textContent: name }) : name,
    note && element('div', { className: 'note', textContent: note }),
  );
  // A test that never ended has no time of its own.
  cell(
    '',
    cached ? 'cached' : seconds === 0 && ['unfinished', 'timeout'].includes(result) ? '–' : `${seconds.toFixed(2)}s`,
  );
  return row;
}
