import fc from 'fast-check';

/** The text after a few insertions, deletions and cuts, with insertions drawn from `alphabet`. */
export function mutated(text, alphabet) {
  const place = fc.noBias(fc.nat(text.length));
  const edit = fc.tuple(
    place,
    fc.constantFrom(0, 0, 1, 1, 5, 40, Infinity),
    fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 2 }),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((rest, [at, removed, added]) => rest.slice(0, at) + added + rest.slice(at + removed), text),
    );
}
