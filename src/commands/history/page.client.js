// Runs in the browser: sorts and filters the table of troubled tests.

const table = document.getElementById('history');
const box = document.querySelector('.filter input');
const rows = [...table.tBodies[0].rows];
const texts = new Map(rows.map((row) => [row, textOf(row)]));

for (const heading of table.querySelectorAll('th[data-first]')) {
  const button = Object.assign(document.createElement('button'), { type: 'button', textContent: heading.textContent });
  button.addEventListener('click', () => sortBy(heading));
  heading.replaceChildren(button);
}
box.addEventListener('input', filter);
// After Back the browser fills the box again.
addEventListener('pageshow', filter);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === box) return;
  event.preventDefault();
  box.focus();
});
filter();

/** Without the chart's title, in which every row has "failed". */
function textOf(row) {
  const cells = [...row.cells].filter((cell) => !cell.querySelector('svg'));
  return [row.dataset.package, ...cells.map((cell) => cell.textContent)].join(' ').toLowerCase();
}

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) row.hidden = !words.every((word) => texts.get(row).includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector('output').textContent = words.length > 0 ? `${shown} of ${rows.length}` : '';
}

function sortBy(heading) {
  const reverse = { ascending: 'descending', descending: 'ascending' };
  const order = reverse[heading.getAttribute('aria-sort')] ?? heading.dataset.first;
  for (const other of table.querySelectorAll('th')) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', order);
  const compare = (a, b) => {
    const [left, right] = [a, b].map((row) => row.cells[heading.cellIndex].dataset);
    return left.number ? left.number - right.number : left.key.localeCompare(right.key);
  };
  table.tBodies[0].append(...rows.toSorted((a, b) => (order === 'ascending' ? compare(a, b) : compare(b, a))));
}
