import editDistance from 'damerau-levenshtein';

/** A failure that the user can fix. Its message says what failed, why, and what to do. */
export class UserError extends Error {}

/** For `catch`, where there is a way on without the answer. A bug is still thrown. */
export function asUnknown(error: unknown): null {
  if (error instanceof UserError) return null;
  throw error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The known name that a word is a slip of, if any. A swap of neighbours is one edit. */
export function suggest<Name extends string>(word: string, known: readonly Name[]): Name | undefined {
  const typed = word.toLowerCase().replaceAll('_', '-');
  const allowed = typed.length > 8 ? 2 : typed.length > 3 ? 1 : 0;
  const [best] = known
    .filter((name) => Math.abs(name.length - typed.length) <= allowed)
    .map((name) => ({ name, edits: editDistance(typed, name).steps }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits);
  return best?.name ?? (typed.length >= 5 ? known.find((name) => name.startsWith(typed)) : undefined);
}
