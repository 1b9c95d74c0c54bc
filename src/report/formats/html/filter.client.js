// Runs in the browser: ties the filter's box and the address to the findings and the tests.

/** These words ask for a result. As text, "pass" would match each failure that "passes at base". */
const RESULT_WORDS = [
  [/^fail(s|ed|ing|ures?)?$/, ({ outcome }) => outcome === 'fail'],
  [/^pass(es|ed|ing)?$/, ({ outcome }) => outcome === 'pass'],
  [/^skip(s|ped)?$/, ({ outcome }) => outcome === 'skip'],
  [/^red$/, ({ red }) => red],
];

const box = document.querySelector('.filter input');
const findings = findingsView(document.getElementById('findings'), readData('cause-data'));
const tests = testsView(document.getElementById('tests'), readData('test-data'), findings.byId);
let applied;

box.addEventListener('input', () => {
  setFilter(box.value);
  scrollTo(0, Math.min(scrollY, document.querySelector('main').offsetTop));
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === box) return;
  event.preventDefault();
  box.focus();
});
// Each entry of the history holds its filter. An entry without one is new, as after a click on a link.
addEventListener('popstate', followHistory);
followHistory();

function readData(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? '[]');
}

function followHistory() {
  const isNew = history.state === null;
  setFilter(history.state?.filter ?? box.value);
  const id = location.hash.slice(1);
  if (!findings.byId.has(id)) return;
  if (isNew && !findings.reveal(id)) setFilter('');
  const element = findings.reveal(id);
  if (element?.matches('details')) element.open = true;
  // On the way back the browser returns to where the reader was.
  if (isNew) element.scrollIntoView();
}

function setFilter(filter) {
  if (box.value !== filter) box.value = filter;
  if (filter !== applied) {
    const checks = filter.toLowerCase().split(/\s+/).filter(Boolean).map(checkFor);
    for (const view of [findings, tests]) view.show((item) => checks.every((check) => check(item)));
    document.getElementById('times').hidden = checks.length > 0;
    applied = filter;
  }
  history.replaceState({ filter }, '');
}

function checkFor(word) {
  return RESULT_WORDS.find(([pattern]) => pattern.test(word))?.[1] ?? (({ text }) => text.includes(word));
}
