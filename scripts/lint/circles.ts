/** Finds circles of imports. A lint rule is shown one file, so the others are read from disk. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RELATIVE_IMPORT = /^(?:import|export)\s(?:[^;"]*\sfrom\s)?"(\.[^"]*)";/gm;

/** The imports of the files under one folder. Those of types count too. */
export class Imports {
  #byFile = new Map<string, string[]>();

  /** The shortest chain of imports from one file to another, with both ends. */
  chain(from: string, to: string): string[] | undefined {
    const chains = new Map([[from, [from]]]);
    for (const [file, chain] of chains) {
      if (file === to) return chain;
      for (const next of this.#of(file)) if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }

  #of(file: string): string[] {
    return this.#byFile.getOrInsertComputed(file, () => {
      const found = [...textOf(file).matchAll(RELATIVE_IMPORT)];
      return found.map(([, specifier]) => join(dirname(file), specifier));
    });
  }
}

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    // The type check reports an import that leads nowhere.
    return "";
  }
}
