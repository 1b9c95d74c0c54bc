/** A directory that a changed file affects directly. */
export interface AffectedDir {
  dir: string;
  /** Its importers are affected too. */
  affectsImporters: boolean;
  /** A package of a module that changed. Only its importers can be tested, so even `direct` follows them. */
  isDependency?: boolean;
  why: string;
}

export function affectedDirs(places: { dir: string }[], affectsImporters: boolean, why: string): AffectedDir[] {
  return places.map(({ dir }) => ({ dir, affectsImporters, why }));
}
