import fs from 'node:fs';
import path from 'node:path';
import type { GoFlag } from '../../go/flags.js';
import { isWithin } from '../../shared/util/posix-path.js';
import type { Environment } from '../../shared/model/settings.js';
import { pathsBelow, speltLike } from '../../shared/util/native-path.js';
import {
  exists,
  foldersUpFrom,
  isProgram,
  listFolder,
  pathInside,
  readIfPresent,
  readText,
  realPath,
  tryStat,
} from '../../shared/system/files.js';
import type { Scratch } from '../../shared/system/private-folders.js';

/** These may lie in the checkout, as on GitLab, but hold nothing of the commit's. */
const NOT_THE_COMMITS =
  /^(HOME|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|TEMP|TMP|GO(PATH|ROOT|BIN|ENV|CACHE|MODCACHE|TMPDIR|COVERDIR|WORK))$/;

const MOST_FILES_LOOKED_AT = 5000;
const MAX_OVERLAY_MEGABYTES = 64;

export interface Checkouts {
  /** The head's root, first as it really is and then under any linked name. */
  heads: [string, ...string[]];
  base: string;
  changedFiles: string[];
  /** The other checkout is a copy of the head, so the head's programs are its own. */
  isHead: boolean;
}

/** Points whatever names the head's checkout at the base's, so that the base runs the base's code. */
export class Relocation {
  private readonly headPaths: RegExp;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly scratch: Scratch,
  ) {
    this.headPaths = pathsBelow(checkouts.heads);
  }

  /** A path outside the head stays as it is. */
  path(file: string): string {
    const inside = pathInside(this.checkouts.heads[0], realPath(file));
    return inside === null ? file : path.join(this.checkouts.base, inside);
  }

  /**
   * Data that git ignores, such as a key or a download, exists only on the head, and is left pointing there. A program
   * is not, since it may be built from the head's code. `writing` is for a command that may create what is named.
   */
  text(text: string, writing: boolean = false): string {
    return text.replace(this.headPaths, (whole, head: string, rest: string = '') =>
      this.staysOnHead(whole, rest, writing) ? whole : speltLike(this.checkouts.base, head) + rest,
    );
  }

  /** Makes a symbolic link at the base lead where it would on the head, by the rules of `text`. */
  link(file: string, writing: boolean = false): void {
    if (!tryStat(file)?.isSymbolicLink()) return;
    const { heads, base } = this.checkouts;
    const dir = path.dirname(file);
    const text = fs.readlinkSync(file);
    const now = path.resolve(dir, text);
    const onHead = path.resolve(heads[0], path.relative(base, dir), text);
    const inside = pathInside(base, now) ?? heads.map((head) => pathInside(head, onHead)).find((one) => one !== null);
    const stays = inside && this.staysOnHead(path.join(heads[0], inside), path.sep + inside, writing);
    const wanted = inside ? path.join(stays ? heads[0] : base, inside) : onHead;
    // --base-setup may link an ignored folder to the head's own, which must not become a link to itself.
    if (path.resolve(wanted) === path.resolve(file)) return;
    // One that dangles on the head too may be a test's fixture.
    if (path.resolve(wanted) === now || !(inside || exists(wanted))) return;
    fs.unlinkSync(file);
    fs.symlinkSync(wanted, file);
  }

  private staysOnHead(whole: string, rest: string, writing: boolean): boolean {
    const { base, changedFiles, isHead } = this.checkouts;
    const inside = pathInside(base, path.join(base, rest)) ?? '..';
    const onlyOnHead = exists(whole) && !exists(base + rest) && !changedFiles.some((file) => isWithin(file, inside));
    if (!onlyOnHead) return false;
    const isToolchain = ['go', 'go.exe'].some((name) => isProgram(path.join(whole, name)));
    return isToolchain || isHead || !(writing || mayHoldProgram(whole));
  }

  namesHead(text: string): boolean {
    return text.search(this.headPaths) >= 0;
  }

  environment(env: Environment, writing: boolean = false): Environment {
    return Object.fromEntries(
      Object.entries(env).map(([name, value]) => [
        name,
        value && !NOT_THE_COMMITS.test(name) ? this.text(value, writing) : value,
      ]),
    );
  }

  flags(flags: readonly GoFlag[], cwd: string): GoFlag[] {
    return flags.map(({ name, value }) => {
      if (!value) return { name, value };
      return { name, value: name === 'overlay' ? this.overlay(path.resolve(cwd, value), cwd) : this.text(value) };
    });
  }

  /** The GOWORK for a module at the base. `workFile` is the head's; `ownedByCommit` says whether git sees it. */
  workspace(workFile: string, ownedByCommit: boolean, baseCwd: string): string {
    const found = foldersUpFrom(baseCwd)
      .filter((dir) => pathInside(this.checkouts.base, dir))
      .map((dir) => path.join(dir, 'go.work'));
    if (workFile === '') return found.find(exists) ?? 'off';
    if (ownedByCommit) return [this.path(workFile), ...found].find(exists) ?? 'off';
    const copy = this.scratch.file('go.work');
    const relocated = (readIfPresent(workFile) ?? '').replace(/\/\/.*|"[^"\n]*"|`[^`]*`|[^\s()]+/g, (token) => {
      const text = token.replace(/^["`]|["`]$/g, '');
      const isPath = !token.startsWith('//') && (/^\.\.?([/\\]|$)/.test(text) || path.isAbsolute(text));
      return isPath ? JSON.stringify(this.path(path.resolve(path.dirname(workFile), text))) : token;
    });
    // Go refuses the whole workspace for one member that the base does not have yet.
    const used = relocated.replace(/^[ \t]*(?:use[ \t]+)?("[^"\n]*")[ \t]*(?:\/\/.*)?$/gm, (line, dir: string) =>
      exists(path.join(JSON.parse(dir) as string, 'go.mod')) ? line : '',
    );
    fs.writeFileSync(copy, used);
    return copy;
  }

  /** Go silently ignores an overlay whose keys are paths of another checkout. */
  private overlay(file: string, cwd: string): string {
    const {
      heads: [head],
      changedFiles,
    } = this.checkouts;
    // What the change adds is the head's code; what git ignores has no other copy.
    const atBase = (name: string): string | null =>
      [this.path(name)].find(exists) ?? (changedFiles.includes(pathInside(head, realPath(name)) ?? '') ? null : name);
    const source = atBase(file);
    const { Replace: files = {} } = JSON.parse(source ? readText(source, MAX_OVERLAY_MEGABYTES) : '{}') as {
      Replace?: Record<string, string>;
    };
    const entries = Object.entries(files)
      .map(([from, to]) => [this.path(path.resolve(cwd, from)), to && atBase(path.resolve(cwd, to))] as const)
      .filter(([, to]) => to !== null);
    const copy = this.scratch.file('overlay.json');
    fs.writeFileSync(copy, JSON.stringify({ Replace: Object.fromEntries(entries) }));
    return copy;
  }
}

/** A folder that is too large to look through may. */
function mayHoldProgram(start: string): boolean {
  const places = [start];
  for (const place of places) {
    if (isProgram(place) || places.length > MOST_FILES_LOOKED_AT) return true;
    for (const name of listFolder(place)) places.push(path.join(place, name));
  }
  return false;
}
