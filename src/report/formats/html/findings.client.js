// Runs in the browser: draws the cards of the causes that the filter lets through.

const FIRST_CARDS = 50;
const FIRST_MEMBERS = 5;
const MORE_AT_ONCE = 100;

export function findingsView(section, causes) {
  const byId = new Map(causes.flatMap(({ findings }) => findings.map((finding) => [finding.id, finding])));
  let linked;

  const drawCard = (cause) => {
    const card = elementOf(cause);
    if (cause.findings.length === 1) return Object.assign(card, { id: cause.findings[0].id });
    drawList(card.querySelector('.members'), cause.matches, FIRST_MEMBERS, drawMember, (finding) => finding === linked);
    return card;
  };
  const drawMember = (finding) => Object.assign(elementOf(finding), { id: finding.id });
  const draw = () => {
    const matching = causes.filter(({ matches }) => matches.length > 0);
    drawList(section.querySelector('.cards'), matching, FIRST_CARDS, drawCard, ({ matches }) =>
      matches.includes(linked),
    );
  };
  section?.addEventListener('click', ({ target }) => target.matches('.command button') && copy(target));

  return {
    byId,
    show(accepts) {
      if (!section) return;
      let total = 0;
      for (const cause of causes) {
        cause.matches = cause.findings.filter(({ red, text }) => accepts({ outcome: 'fail', red, text }));
        total += cause.matches.length;
      }
      section.querySelector('output').textContent =
        total < byId.size ? `${total.toLocaleString('en')} of ${byId.size.toLocaleString('en')}` : '';
      draw();
    },
    /** Draws a finding however far down its list it is. Returns nothing if the filter hides it. */
    reveal(id) {
      linked = byId.get(id);
      draw();
      return document.getElementById(id);
    },
  };
}

/** Draws the first items and the pinned one. The button after the list draws more. */
function drawList(list, items, most, draw, isPinned) {
  const drawn = items.filter((item, at) => at < most || isPinned(item));
  list.replaceChildren(...drawn.map(draw));
  const button = list.nextElementSibling;
  const rest = items.length - drawn.length;
  button.hidden = rest === 0;
  button.textContent =
    rest > MORE_AT_ONCE ? `Show ${MORE_AT_ONCE} more of ${rest.toLocaleString('en')}` : `Show ${rest} more`;
  button.onclick = () => drawList(list, items, most + MORE_AT_ONCE, draw, isPinned);
}

/** Made once, so that what a reader has opened stays open. The markup was escaped when the page was written. */
function elementOf(item) {
  return (item.element ??= Object.assign(document.createElement('div'), { innerHTML: item.html }).firstElementChild);
}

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
