import { nameOf } from '../shared/util/posix-path.js';

/** What the go command compiles, assembles or links, and what C code includes. */
export function isSource(file: string): boolean {
  return /\.(go|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|tcc|m|f|F|for|f90|s|S|sx|swig|swigcxx|syso)$/.test(file);
}

export function isHeader(file: string): boolean {
  return /\.(h|hh|hpp|hxx|inc|inl|ipp|tcc|def)$/.test(file);
}

/** What a C linker takes. */
export function isLibrary(file: string): boolean {
  return /\.(a|o|lib|dll|dylib|so(\.\d+)*)$/.test(file);
}

/** The directory of the module whose dependencies this file sets; null for any other file. */
export function moduleSetBy(file: string): string | null {
  const match = /^(?:(.*?)\/)??(?:go\.mod|go\.sum|vendor\/modules\.txt)$/s.exec(file);
  return match && (match[1] ?? '.');
}

export function isWorkspaceFile(file: string): boolean {
  return ['go.work', 'go.work.sum'].includes(nameOf(file));
}

export function isConfigFile(file: string): boolean {
  return /^\.gotriage\.ya?ml$/.test(nameOf(file));
}

export function inTestdata(file: string): boolean {
  return /(^|\/)testdata(\/|$)/.test(file);
}

/** `./...` does not look into the folder that holds it. */
export function isHiddenFromGo(file: string): boolean {
  return /(^|\/)(testdata|vendor|[_.][^/]*)\//.test(file);
}

/** Unlike one in a folder such as _examples, a go.mod here is data or another project's. */
export function isInDataFolder(file: string): boolean {
  return /(^|\/)(testdata|vendor|node_modules|\.[^/]*)\//.test(file);
}

/** Markdown and licences: the default of `ignore`. */
export function isProse(file: string): boolean {
  if (isSource(file)) return false;
  return /\.(md|markdown)$|^((un)?licen[cs]e|copying|notice)([-_][\w.-]+|\.txt|\.rst)?$/i.test(nameOf(file));
}

/** Could a test that merely lies near it see this file? Stray notes, logs and reports could not. */
export function isGoInput(file: string): boolean {
  return isSource(file) || inTestdata(file) || moduleSetBy(file) !== null || isWorkspaceFile(file);
}
