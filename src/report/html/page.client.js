// Runs in the browser, inlined into the page.

const PAGE_SIZE = 100;
const ORDINARY = ['pass', 'skip'];

for (const button of document.querySelectorAll('.command button')) {
  button.addEventListener('click', () => copy(button));
}
const testData = document.getElementById('test-data');
if (testData) listTests(document.getElementById('tests'), readTests(testData));

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = 'Copied';
  } catch {
    // A page that is not served securely has no clipboard.
    button.textContent = 'Selected';
  }
  setTimeout(() => (button.textContent = 'Copy'), 2000);
}

function readTests(data) {
  return JSON.parse(data.textContent)
    .flatMap(([suite, rows]) =>
      rows.map(([name, result, seconds]) => ({
        suite,
        name,
        result,
        seconds,
        text: `${result} ${suite} ${name}`.toLowerCase(),
      })),
    )
    .sort((a, b) => ORDINARY.includes(a.result) - ORDINARY.includes(b.result));
}

function listTests(section, tests) {
  const [input, output, body, more] = ['input', 'output', 'tbody', 'button'].map((tag) => section.querySelector(tag));
  let matches = tests;
  const showMore = () => {
    body.append(...matches.slice(body.rows.length, body.rows.length + PAGE_SIZE).map(rowOf));
    more.hidden = body.rows.length === matches.length;
    output.textContent = `${matches.length.toLocaleString('en')} of ${tests.length.toLocaleString('en')}`;
  };
  input.addEventListener('input', () => {
    const words = input.value.toLowerCase().split(/\s+/);
    matches = tests.filter(({ text }) => words.every((word) => text.includes(word)));
    body.replaceChildren();
    showMore();
  });
  more.addEventListener('click', showMore);
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  showMore();
}

function rowOf({ suite, name, result, seconds }) {
  const row = document.createElement('tr');
  for (const text of [result, suite, name, `${seconds.toFixed(2)}s`]) row.insertCell().textContent = text;
  row.cells[0].dataset.result = result;
  return row;
}
