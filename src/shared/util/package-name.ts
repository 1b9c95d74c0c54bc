import { below, isWithin } from './posix-path.js';

export function isMajorVersion(element: string): boolean {
  return /^v\d+$/.test(element);
}

/** The end of an import path: "store", or "chi/v5", since a version alone names nothing. */
export function shortName(importPath: string): string {
  const elements = importPath.split('/');
  return elements.slice(isMajorVersion(elements.at(-1) ?? '') ? -2 : -1).join('/');
}

/** The import path without the module's; "." for the module's root. A package of another module keeps its path. */
export function nameInModule(importPath: string, module: string | null): string {
  return module !== null && isWithin(importPath, module) ? below(importPath, module) : importPath;
}

/** As short as still tells a reader where the package is. */
export function labelOf(importPath: string, module: string | null): string {
  const name = nameInModule(importPath, module);
  return name === '.' || isMajorVersion(name) ? shortName(importPath) : name;
}
