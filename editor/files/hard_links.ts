/** Finds out whether a file is a protected one under another name. */
import { join, sep } from "node:path";
import { entriesOf, infoOf } from "./disk.ts";

/** Package managers and git link most of what these hold. */
const UNSEARCHED = ["node_modules", ".git"];
const MAX_ENTRIES = 50_000;
/** The clock of file times moves in steps. */
const CLOCK_STEP_MS = 20;

/** The protected files of a project that have several names. They are sought on first need. */
export class HardLinks {
  #reasons = new Map<string, string>();
  #searchedAt = -Infinity;

  /** `protection` says why a path is protected, if it is. */
  constructor(
    private readonly roots: readonly string[],
    private readonly protection: (path: string) => string | undefined,
  ) {}

  /** Why another name of this file is protected, if one is. */
  reason(path: string, info: Deno.FileInfo): string | undefined {
    if ((info.nlink ?? 1) <= 1 || path.includes(`${sep}node_modules${sep}`)) return undefined;
    // Giving a file a name changes its `ctime`, so an answer holds for every file that is older.
    const named = Number(info.ctime) <= Date.now() ? Number(info.ctime) : 0;
    if (named + CLOCK_STEP_MS > this.#searchedAt) this.#search();
    return this.#reasons.get(`${info.dev} ${info.ino}`);
  }

  #search(): void {
    this.#searchedAt = Date.now();
    this.#reasons.clear();
    const folders = [...this.roots];
    for (let i = 0, seen = 0; i < folders.length && seen < MAX_ENTRIES; i++) {
      for (const { name, isDirectory, isFile } of entriesOf(folders[i])) {
        seen++;
        const path = join(folders[i], name);
        if (isDirectory && !UNSEARCHED.includes(name)) folders.push(path);
        const reason = isFile && this.protection(path);
        const info = reason && infoOf(path);
        if (info && (info.nlink ?? 1) > 1) this.#reasons.set(`${info.dev} ${info.ino}`, reason);
      }
    }
  }
}
